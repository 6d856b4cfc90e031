import { execFileSync } from 'node:child_process';
import { LEGACY, MODERN } from './mcp.js';
import { runNode, startNode } from './processes.js';
import {
  benchPath,
  bundledProject,
  freePort,
  toolwrightCli,
  toolwrightProject,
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
  createKey(cwd) {
    const args = ['dist/server.mjs', 'keys', 'create', 'bench', '--allow', '**:read,call', '--json'];
    return JSON.parse(execFileSync(process.execPath, args, { cwd, env: {} })).secret;
  },
};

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
  project.key = contender.createKey?.(project.root);
  return run;
}

/** Resolves once the server says that it listens. */
export async function startServer(contender, project) {
  const node = startNode(contender.serve, project.root, { PORT: String(await freePort()) });
  const [, url] = await node.waitFor(/ on (http:\/\/127\.0\.0\.1:\d+\S+)\n/);
  return { ...node, url: new URL(url), key: project.key };
}
