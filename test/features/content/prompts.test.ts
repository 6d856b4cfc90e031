import { describe, expect, test } from 'vitest';
import { promptAt } from '../../support/content.js';
import { gatewayOf, rpc } from '../../support/gateway.js';
import { ERAS } from '../../support/mcp.js';

const link = { type: 'resource_link', uri: 'docs://readme', name: 'readme' };
const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
const prompts = [
  promptAt('code/review', {
    title: 'Review',
    arguments: [
      { name: 'code', description: 'The code.', required: true },
      { name: 'language', required: false, choices: ['TypeScript', 'php'], default: 'php' },
    ],
    render: ({ code, language }) => `Review ${code} as ${language}`,
    complete: { code: (prefix, { language }) => [`${prefix}.${language}`] },
  }),
  promptAt('code/greet', { arguments: [{ name: 'who', required: false }], template: 'Hi{{#if who}} {{who}}{{/if}}!' }),
  promptAt('code/linked', {
    render: () => ({ description: 'Own.', messages: [{ role: 'assistant', content: link }] }),
  }),
  promptAt('code/wrong', { render: () => [{ role: 'system', content: 'x' }] }),
  promptAt('code/asking', {
    render: async (_input, gateway) => (await gateway.elicit('who', { message: 'Who?', requestedSchema })).content.name,
  }),
];
const { connect, http, logs } = gatewayOf([], { registry: { prompts } });

describe.each(ERAS)('a %s client', async (era) => {
  const { client } = await connect(era);
  const textOf = async (name, given) => (await client.getPrompt({ name, arguments: given })).messages[0].content.text;

  test('lists prompts with their arguments', async () => {
    expect((await client.listPrompts()).prompts).toContainEqual({
      name: 'code__review',
      title: 'Review',
      description: 'The entry at code/review.',
      arguments: [
        { name: 'code', description: 'The code.', required: true },
        { name: 'language', required: false },
      ],
    });
    expect(client.getServerCapabilities().resources).toBeUndefined();
  });

  test('gets what a handler renders, with defaults', async () => {
    expect(await textOf('code__review', { code: 'x' })).toBe('Review x as php');
    expect(await textOf('code__review', { code: 'x', language: '' })).toBe('Review x as php');
    expect(await client.getPrompt({ name: 'code__linked' })).toMatchObject({
      description: 'Own.',
      messages: [{ role: 'assistant', content: link }],
    });
  });

  test("gets a template's text, in which an argument stays text", async () => {
    expect(await textOf('code__greet')).toBe('Hi!');
    expect(await textOf('code__greet', { who: '<b>{{who}}' })).toBe('Hi <b>{{who}}!');
  });

  test.each([
    ['code__nothing', {}, 'Unknown prompt: code__nothing'],
    ['code__review', {}, '`code` is required'],
    ['code__review', { code: 'x', language: 'go' }, '`language` must be one of'],
    ['code__review', { code: 'x', langage: 'php' }, '`langage`'],
  ])('is refused %s with %j', async (name, given, message) => {
    await expect(textOf(name, given)).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining(message),
    });
  });

  test('gets no malformed message', async () => {
    await expect(textOf('code__wrong')).rejects.toMatchObject({ code: -32603 });
    expect(logs.at(-1).cause).toContain('The `role` of message 0');
  });

  test('completes choices by itself, and the rest through the handler', async () => {
    const ref = { type: 'ref/prompt', name: 'code__review' };
    const complete = async (name, value, context) =>
      (await client.complete({ ref, argument: { name, value }, context })).completion.values;
    expect(await complete('language', 'ty')).toEqual(['TypeScript']);
    expect(await complete('code', 'a', { arguments: { language: 'php' } })).toEqual(['a.php']);
  });
});

test('a prompt can ask a question', async () => {
  const { client } = await connect(ERAS[1], { onElicit: () => ({ action: 'accept', content: { name: 'Ada' } }) });
  expect((await client.getPrompt({ name: 'code__asking' })).messages[0].content.text).toBe('Ada');
  const refused = await http('~mcp', rpc(ERAS[1], 'prompts/get', { name: 'code__asking' }));
  expect(refused.body.error.code).toBe(-32021);
  expect((await http('code/asking/~get', { body: {} })).status).toBe(422);
});

test('an older client gets only blocks that it knows', async () => {
  const { result } = (await http('~mcp', rpc('2025-03-26', 'prompts/get', { name: 'code__linked' }))).body;
  expect(result.messages[0].content).toMatchObject({ type: 'text', text: expect.stringContaining('docs://readme') });
});

test('plain HTTP gets a prompt, and refuses an argument that is not a string', async () => {
  expect((await http('code/greet/~get', { body: { who: 'Ada' } })).body).toEqual({
    description: 'The entry at code/greet.',
    messages: [{ role: 'user', content: { type: 'text', text: 'Hi Ada!' } }],
  });
  expect((await http('code/greet/~get', { body: { who: 7 } })).status).toBe(400);
});
