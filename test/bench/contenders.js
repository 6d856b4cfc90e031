import { join } from 'node:path';
import { openStore } from '../../lib/runtime/index.js';
import { LEGACY, MODERN } from './mcp.js';
import { runNode, startNode } from './processes.js';
import {
  benchPath,
  bundledProject,
  freePort,
  toolwrightCli,
  toolwrightProject,
  toolwrightZodProject,
  writeProject,
  xmcpProject,
} from './projects.js';

export const TOOLWRIGHT = {
  name: 'Toolwright',
  eras: [LEGACY, MODERN],
  create: toolwrightProject,
  toolFolder: 'tools',
  build: [toolwrightCli, 'build'],
  serve: ['dist/server.mjs', 'serve', '--port', '0'],
  createKeys,
};

/** Built only, to show what schemas that must be run add to a build. */
export const TOOLWRIGHT_ZOD = { ...TOOLWRIGHT, name: 'Toolwright-Zod', create: toolwrightZodProject };

export const XMCP = {
  name: 'xmcp',
  eras: [LEGACY, MODERN],
  create: xmcpProject,
  toolFolder: 'src/tools',
  build: [benchPath('node_modules/xmcp/dist/cli.js'), 'build'],
  serve: ['dist/http.js'],
};

const bundled = (name, server, eras) => ({
  name,
  eras,
  create: (root, size) => bundledProject(root, size, server),
  serve: ['dist/server.mjs'],
});

export const PEERS = [
  XMCP,
  bundled('fastmcp', 'fastmcp', [LEGACY]),
  bundled('@modelcontextprotocol/sdk', 'sdk', [LEGACY]),
  bundled('@modelcontextprotocol/server', 'server', [LEGACY, MODERN]),
];

export const FLOOR = {
  name: 'node:http',
  eras: [LEGACY],
  create: (root, _size, listText) => writeProject(root, {}, { 'list.json': listText }),
  serve: [benchPath('servers/floor.js')],
};

export async function build(contender, project) {
  project.clean();
  const run = await runNode(contender.build, project.root);
  project.isBuilt = true;
  [project.key] = (await contender.createKeys?.(project.root, 1)) ?? [];
  return run;
}

/** Resolves once the server says that it listens. */
export async function startServer(contender, project) {
  const node = startNode(contender.serve, project.root, { PORT: String(await freePort()) });
  const [, url] = await node.waitFor(/ on (http:\/\/127\.0\.0\.1:\d+\S+)\n/);
  return { ...node, url: new URL(url), key: project.key };
}

/** Adds keys to the project's default store, and gives their secrets. */
export async function createKeys(root, count) {
  const store = await openStore(join(root, '.toolwright/store.db'));
  const scopes = [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }];
  const secrets = [];
  while (secrets.length < count)
    secrets.push((await store.createKey({ name: 'bench', scopes, permissions: [] })).secret);
  await store.close();
  return secrets;
}
