import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect } from 'vitest';
import { createProject, repository, startNode } from '../../support/project.js';

const runtime = (path) => JSON.stringify(join(repository, 'lib/runtime', path));

const launcher = (imports, configure) => `
  import { createProgram, runProgram } from ${runtime('node/program.js')};
  ${imports}
  const program = createProgram('test', '');
  ${configure};
  await runProgram(program);`;

export type Fleet = Awaited<ReturnType<typeof createFleet>>;

/**
 * Compiles a project once, into `server.mjs` and a `<device>.mjs` for each device, which start without the compiler.
 * A device's script holds its own copy of the runtime. Handlers call `record(n)` to leave a trace outside the journal.
 */
export async function createFleet(files, devices) {
  const project = createProject({
    ...files,
    'executions.log': '',
    'record.ts': `
      import { appendFileSync } from 'node:fs';
      export const record = (n: number | string): void => appendFileSync('executions.log', n + '\\n');`,
  });
  expect(await project.run(['generate'])).toMatchObject({ code: 0 });
  const bundle = (name, contents, external) =>
    build({
      stdin: { contents, resolveDir: project.root },
      outfile: join(project.root, `${name}.mjs`),
      banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
      ...{ bundle: true, format: 'esm', platform: 'node', external },
    });
  await Promise.all([
    bundle(
      'server',
      launcher(
        `import { addGatewayCommands } from ${runtime('node/gateway-commands.js')};
         import { registry } from './generated/registry.js';`,
        "addGatewayCommands(program, { names: async () => registry.tools, open: async () => ({ registry, directory: '.', close: async () => {} }) })",
      ),
      [join(repository, 'lib/*')],
    ),
    ...devices.map((id) =>
      bundle(
        id,
        launcher(
          `import { configureDeviceCommand } from ${runtime('node/device-command.js')};
           import { device } from './generated/devices/${id}.js';`,
          'configureDeviceCommand(program, { id: device.id, open: async () => device })',
        ),
        [],
      ),
    ),
  ]);

  const start = (args, env) => startNode(args, { cwd: project.root, env });
  return {
    ...project,
    executions: () => readFileSync(join(project.root, 'executions.log'), 'utf8').split('\n').slice(0, -1),
    startGateway: (store, port = 0) => start(['server.mjs', 'serve', '--store', store, '--port', String(port)]),
    startDevice: (script, url, key, ...flags) =>
      start([`${script}.mjs`, '--url', url, ...flags], { TOOLWRIGHT_KEY: key }),
  };
}

export async function createKey(store, fields = {}) {
  const scopes = fields.device ? [] : [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }];
  return (await store.createKey({ name: 'test', scopes, permissions: [], ...fields })).secret;
}

/** A caller on the plain HTTP routes. */
export function httpCaller(url, key) {
  const base = url.replace(/\/~mcp$/, '');
  const send = async (method, path, body, headers) => {
    const response = await fetch(`${base}/${path}`, {
      method,
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  };
  const get = async (path) => (await send('GET', path)).body;
  return {
    get,
    post: (path, body = {}, headers = {}) => send('POST', path, body, headers),
    enqueue: async (path, input) =>
      (await send('POST', path, { ...input, '~delivery': 'mailbox' })).body.operation.operationId,
    reaches: (id, expected) => expect.poll(() => get(`~operations/${id}`), { timeout: 60_000 }).toMatchObject(expected),
  };
}
