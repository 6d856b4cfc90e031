// An upstream that asks and logs, in either era. Run as a program, it serves the era that its argument names on stdio.
import { inputRequired, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const text = (words) => ({ content: [{ type: 'text', text: words }] });
const form = (message) => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties: { text: { type: 'string' } } } },
});

export function createServer({ onAbort } = {}) {
  const server = new Server({ name: 'asking', version: '1' }, { capabilities: { tools: {}, logging: {} } });
  let release;
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: input } }, { mcpReq }) => {
    const { inputResponses: answers = {} } = mcpReq;
    mcpReq.signal.addEventListener('abort', () => onAbort?.());
    if (name === 'hold') return new Promise((resolve) => (release = () => resolve(text('released'))));
    if (name === 'release') return text(String(release?.() ?? Boolean(release)));
    await mcpReq.log('info', `for ${input.tag}`);
    if (name === 'log') return text('logged');
    if (!answers.user && !answers.model)
      return inputRequired({ inputRequests: { user: form(`Who is ${input.tag}?`) } });
    if (answers.model) return text(`${input.tag}: ${answers.model.content.text}`);
    const messages = [{ role: 'user', content: { type: 'text', text: answers.user.content.text } }];
    return inputRequired({
      inputRequests: { model: { method: 'sampling/createMessage', params: { messages, maxTokens: 9 } } },
    });
  });
  return server;
}

if (process.argv[1].endsWith('asking-server.mjs'))
  serveStdio(() => createServer(), process.argv[2] > '2026' ? { legacy: 'reject' } : {});
