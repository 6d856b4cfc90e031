import { expect, test } from 'vitest';
import { LEAN, typecheck } from '../support/compile.js';
import { createProject } from '../support/project.js';

// All of this passes `tsc --strict` against the release's `defineTool`.
const SOURCE = `import { type ClientGateway, content, defineTool, type ToolDefinition } from 'toolwright';
import { z } from 'zod';

const base = { id: 'a', description: 'A tool.', enabled: true, permission: [] };
const Input = z.object({ text: z.string() });
const Output = z.object({ size: z.number() });
type In = z.infer<typeof Input>;
type Out = z.infer<typeof Output>;

export const stated = defineTool<In, Out, { extra: number }>({ ...base, inputSchema: Input, outputSchema: Output,
  execute: ({ text }, { configuration }) => ({ size: text.length + configuration.extra }) });
export const written = defineTool({ ...base, inputSchema: { type: 'object' }, execute: ({ text }: In) => text });
export const mixed = defineTool({ ...base, inputSchema: Input, execute: ({ text }) => (text ? content([]) : 'None.') });

export const byType = <A, R>(inputSchema: z.ZodType<A>, outputSchema: z.ZodType<R, R>, execute: (input: A) => Promise<R>):
  ToolDefinition<A, R> => defineTool({ ...base, inputSchema, outputSchema, execute });
export const bySchema = <S extends z.ZodObject>(outputSchema: S, run: () => z.input<S>) =>
  defineTool({ ...base, outputSchema, execute: () => run() });
export const byWritten = <S extends { type: 'object' }>(schema: S) =>
  defineTool({ ...base, inputSchema: schema, outputSchema: schema, execute: (input: In) => input });
export const byParameter = <A, R>(given: Parameters<typeof defineTool<A, R>>[0]) => defineTool({ ...given, enabled: true });
export const same: typeof defineTool = (given) => defineTool({ ...given, timeoutMs: 1 });

const bare = defineTool({ ...base, execute: () => ({ content: [], structuredContent: { size: 1 } }) });
export const size = async (gateway: ClientGateway) => (await bare.execute({}, gateway)).structuredContent.size;`;

test('`defineTool` takes the type arguments and the generic wrappers that it took in the release', async () =>
  expect(await typecheck(createProject({ ...LEAN, 'generated/a.ts': SOURCE }))).toBe(''));

// So does this, which tests each form of tool with a gateway of its own making.
const STAND_IN = `import { type ClientGateway, defineTool, ToolPluginBase } from 'toolwright';

const account = { id: 'a', name: 'A', permissions: [], hasPermission: () => true };
const standIn: ClientGateway = {
  account,
  configuration: {},
  signal: new AbortController().signal,
  progress: async () => {},
  elicit: async (_key, { requestedSchema }) => ({ action: requestedSchema.type ? 'decline' : 'cancel' }),
};
const tool = defineTool({ id: 'a', enabled: true, execute: (_input: {}, gateway) => gateway.account.name });
class Plugin extends ToolPluginBase {
  execute(_input: {}, gateway: ClientGateway) { return gateway.account.name; }
}
export const results = [tool.execute({}, standIn), tool.execute({}, { ...standIn }), new Plugin().execute({}, standIn)];`;

const NEWER = `import { defineTool, type HandlerGateway, ToolPluginBase } from 'toolwright';
import type { Handler } from 'toolwright/runtime';

const inferred = defineTool({ id: 'a', enabled: true, execute: (_input: {}, gateway) => gateway.log('info', 1) });
const execute = (_input: {}, gateway: HandlerGateway) => gateway.elicit('a', { mode: 'url', message: '', url: '' });
class Plugin extends ToolPluginBase {
  execute(_input: {}, gateway: HandlerGateway<{ a: 1 }>) { return gateway.roots('a'); }
}
export const handlers: Handler<{}>[] = [inferred, defineTool({ id: 'a', enabled: true, execute }), { execute }, new Plugin()];`;

test("a test's own `ClientGateway` needs no new member, while every form of handler can use them", async () =>
  expect(await typecheck(createProject({ ...LEAN, 'generated/a.ts': STAND_IN, 'generated/b.ts': NEWER }))).toBe(''));
