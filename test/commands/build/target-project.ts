import { LEAN } from '../../support/compile.js';
import { createProject } from '../../support/project.js';
import { manifest, tool } from './support.js';

export const PACKAGE = {
  name: '@acme/notes',
  version: '1.2.3',
  description: 'Reads notes.',
  author: 'Acme <tools@example.com>',
  license: 'MIT',
  repository: 'git+https://github.com/acme/notes.git',
  private: true,
  type: 'module',
  scripts: { prepare: 'exit 1' },
};

const host = `import { defineHost } from 'toolwright';
export default defineHost({
  options: {
    token: { description: 'The API token.', env: 'API_TOKEN', secret: true, required: true },
    region: { description: 'Where the notes are.', choices: ['eu', 'us'] },
    pageSize: { type: 'integer', default: 20 },
    readOnly: { type: 'boolean' },
    tags: { list: true },
  },
  args: { name: 'folder', description: 'A folder of notes.' },
});`;

const settings = `execute: (_input: {}, { context: { options: { token, ...rest }, args } }) =>
  ({ ...rest, args, tokenLength: token.length })`;

/** Ten tools, a host module with every kind of option, a variable and a file. */
export function settingsProject(more = {}) {
  const adders = Array.from({ length: 6 }, (_, n) => [
    `tools/add${n}.ts`,
    tool(`add${n}`, `execute: ({ to }: { to: number }) => String(to + ${n})`),
  ]);
  return createProject({
    ...LEAN,
    'package.json': PACKAGE,
    'README.md': '# Notes\n',
    'toolwright.host.ts': host,
    'tools/settings.ts': tool('settings', settings),
    'tools/purge.ts': tool('purge', "execute: () => 'purged'").replace('permission: []', "permission: ['purge notes']"),
    'tools/motto.ts': tool('motto', "execute: () => readFileSync(new URL('./motto.txt', import.meta.url), 'utf8')", {
      head: "import { readFileSync } from 'node:fs';",
    }),
    'tools/motto.txt': 'Write it down.',
    'tools/status.tool.json': manifest('status', { http: { method: 'GET', url: '${STATUS_URL}/status' } }),
    ...Object.fromEntries(adders),
    ...more,
  });
}

export async function buildFor(target, project, ...flags) {
  const { code, stdout, stderr } = await project.run(['build', '--no-typecheck', '--target', target, ...flags]);
  if (code !== 0) throw new Error(stdout + stderr);
  return stdout;
}
