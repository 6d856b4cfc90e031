import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { compile } from '../../../../generator/compile.js';
import { LEAN } from '../../../support/compile.js';
import { connectStdio, ERAS } from '../../../support/mcp.js';
import { createProject, repository } from '../../../support/project.js';

export const V1 = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
  import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
  import { z } from 'zod';
  export const server = new McpServer({ name: 'acme', version: '1.0.0' });
  const run = async () => ({ content: [] });\n`;
export const CONNECT = '\nawait server.connect(new StdioServerTransport());';

/** A server's project, which does not have Toolwright. Without `installed`, it has no packages at all. */
export function serverProject(files, { installed = true } = {}) {
  const project = createProject({ ...LEAN, ...files });
  rmSync(join(project.root, 'node_modules'), { recursive: true });
  for (const name of installed ? ['@modelcontextprotocol', 'fastmcp', 'zod', 'valibot', 'arktype'] : []) {
    const path = join(project.root, 'node_modules', name);
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(join(repository, 'node_modules', name), path);
  }
  return project;
}

/** What `check src` finds. Each problem is its severity, its code and the text that it points at. */
export async function readInPlace(project, paths = ['src']) {
  const { entries, diagnostics } = await compile({ root: project.root, paths });
  const textAt = ({ file, line, column, endLine, endColumn }) =>
    file &&
    project
      .read(file)
      .split('\n')
      [line - 1].slice(column - 1, endLine === line ? endColumn - 1 : undefined);
  return {
    names: entries.map(({ wireName }) => wireName),
    tools: Object.fromEntries(entries.map((tool) => [tool.wireName, tool])),
    problems: diagnostics.map((each) => [each.severity, each.code, textAt(each)]),
    diagnostics,
  };
}

export function buildServer({ root }) {
  const options = { bundle: true, format: 'esm', packages: 'external', platform: 'node' };
  return build({ ...options, absWorkingDir: root, entryPoints: ['src/server.ts'], outfile: 'build/server.js' });
}

export async function startServer(project, env) {
  await buildServer(project);
  return connectStdio(ERAS[0], ['build/server.js'], { cwd: project.root, env });
}
