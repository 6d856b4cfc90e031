import { toolAt } from '../support/registry.js';

export const form = (message) => ({
  message,
  requestedSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
});
export const accept = (text) => ({ action: 'accept', content: { text } });
export const completion = (text) => ({ role: 'assistant', model: 'm', content: { type: 'text', text } });
const prompt = { messages: [{ role: 'user', content: 'Hello?' }], maxTokens: 10 };

/** A client that answers every kind of question in this name. */
export const answering = (name) => ({
  onElicit: () => accept(name),
  onSample: ({ messages }) => completion(`${name} heard ${messages[0].content.text}`),
  onRoots: () => ({ roots: [{ uri: `file:///${name}` }] }),
});

export const askingTools = [
  toolAt('all', {
    async execute(_, { elicit, sample, roots }) {
      const [who, reply, folders] = await Promise.all([elicit('who', form('Who?')), sample('hi', prompt), roots('at')]);
      const again = await elicit('again', form('Again?'));
      return [who.content.text, reply.text, folders[0].uri, again.content.text].join(', ');
    },
  }),
  toolAt('form', { execute: async (_, { elicit }) => (await elicit('q', form('Well?'))).content.text }),
  toolAt('link', {
    execute: async (_, { elicit }) =>
      (await elicit('q', { mode: 'url', message: 'Pay.', url: 'https://example.com/pay' })).action,
  }),
  toolAt('sample', { execute: async (_, { sample }) => (await sample('q', prompt)).text }),
  toolAt('agent', { execute: async (_, { sample }) => (await sample('q', { ...prompt, tools: [] })).text }),
  toolAt('roots', { execute: (_, { roots }) => roots('q') }),
  toolAt('chatty', {
    async execute(_, { log, progress }) {
      await log('debug', 'one');
      await progress({ progress: 1 });
      await log('warning', { two: 2n });
      await log('error', new Error('three'));
      return 'done';
    },
  }),
];
