import { createProject } from '../support/project.js';

const common = "enabled: true, readOnly: true, destructive: false, description: 'A tool.'";

/** A real project, compiled once, whose tools show off what can go right and wrong. */
export async function createShop() {
  const project = createProject({
    'tools/shop.ts': `
      import { setTimeout } from 'node:timers/promises';
      import { defineTool, ToolError } from 'toolwright';

      const common = { ${common}, permission: [] } as const;
      process.stdout.write('noise at load\\n');

      export const price = defineTool({
        ...common,
        id: 'shop/price',
        execute(input: { /** @integer @minimum 1 */ count: number }): { total: number } {
          console.log('noise in a call');
          if (input.count > 9) throw new ToolError('Only nine are left.');
          return { total: input.count * 3 };
        },
      });
      export const refund = defineTool({ ...common, id: 'shop/refund', permission: 'refund', execute: () => 'refunded' });
      export const stock = defineTool({ ...common, id: 'depot/stock', execute: () => 'plenty' });
      export const crash = defineTool({
        ...common,
        id: 'shop/crash',
        execute(): string {
          void Promise.reject(new Error('forgotten'));
          throw new Error('broken');
        },
      });
      export const hang = defineTool({ ...common, id: 'shop/hang', timeoutMs: 50, execute: () => setTimeout(600_000, '') });
      export const wait = defineTool({
        ...common,
        id: 'shop/wait',
        async execute(input: { ms: number }, { progress, signal }) {
          console.error('waiting ' + input.ms);
          await progress({ progress: 1, message: 'Started.' });
          return setTimeout(input.ms, 'waited', { signal });
        },
      });
      export const ask = defineTool({
        ...common,
        id: 'shop/ask',
        async execute(_input, { elicit }) {
          const requestedSchema = { type: 'object', properties: { text: { type: 'string' } } };
          const first = await elicit('first', { message: 'One?', requestedSchema });
          const second = await elicit('second', { message: 'Two?', requestedSchema });
          return first.content?.text + ' ' + second.content?.text;
        },
      });`,
  });
  const succeed = async (...args) => {
    const { code, stdout, stderr } = await project.run(args);
    if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  };
  await succeed('generate');
  return {
    ...project,
    succeed,
    createKey: async (...flags) => JSON.parse(await succeed('keys', 'create', 'client', '--json', ...flags)),
  };
}

export const echoQuestion = ({ message }) => ({ action: 'accept', content: { text: message } });
