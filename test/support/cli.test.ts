import { expect, test } from 'vitest';
import { MANIFEST } from './compile.js';
import { createProject } from './project.js';

const tool = { ...MANIFEST, id: 'a', http: { method: 'GET', url: 'https://example.com/' } };

test.each([
  [['check'], 0],
  [['generate', '--check'], 1],
  [['check', '--format', 'xml'], 2],
])('%j ends in this process as it does in its own, and leaves this one as it was', async (args, code) => {
  const project = createProject({ 'tools/a.tool.json': tool });
  const options = { env: { NO_COLOR: 'set for one run' } };
  const state = () => [process.cwd(), { ...process.env }, process.exitCode, process.stdout.write];
  const before = state();
  const result = await project.run(args, options);
  expect(state()).toEqual(before);
  expect(result.code).toBe(code);
  expect(result).toEqual(await project.spawn(args, options));
});
