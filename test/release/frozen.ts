import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { expect } from 'vitest';
import { createProject, repository } from '../support/project.js';

export const frozen = join(repository, 'fixtures/release/6ace63d');
export const readFrozen = (name) => readFileSync(join(frozen, name), 'utf8');
export const frozenJson = (name) => JSON.parse(readFrozen(name));
export const frozenLines = (name) => readFrozen(name).trimEnd().split('\n');

/** A copy of the frozen project, with today's Toolwright installed. */
export function copyProject() {
  const project = createProject();
  cpSync(join(frozen, 'project'), project.root, { recursive: true });
  return project;
}

const ENTRY = `
  export { createGateway, openStore, runDevice } from 'toolwright/runtime';
  export { createTestClient } from 'toolwright/testing';
  export { createClient } from './generated/client.js';
  export { device } from './generated/devices/lobby.js';
  export { registry } from './generated/registry.js';
  export { runs } from './tools/door.js';`;

/** Loads the frozen generated code beside today's public entry points, as a user's program would. */
export async function loadProject() {
  const { root } = copyProject();
  // Vitest leaves a file in node_modules to Node, which resolves `toolwright` through the package's `exports`.
  const outfile = join(root, 'node_modules/program.mjs');
  const stdin = { contents: ENTRY, resolveDir: root };
  await build({ stdin, outfile, bundle: true, packages: 'external', format: 'esm', target: 'node20' });
  return import(pathToFileURL(outfile).href);
}

/** Knows the callers in the recordings, whose bearer tokens are their names. */
export function authenticate(request) {
  return frozenJson('identities.json')[request.headers.get('authorization').replace('Bearer ', '')];
}

/** Sends a recorded request. `from` is the bearer token. */
export async function send(gateway, { from, route, headers, body }) {
  const [method, path] = route.split(' ');
  const init = { method, headers: { authorization: `Bearer ${from}`, ...headers }, body: body && JSON.stringify(body) };
  const response = await gateway.fetch(new Request(`http://localhost${path}`, init));
  const isJson = response.headers.get('content-type')?.includes('json');
  return { status: response.status, answer: isJson ? await response.json() : undefined };
}

/** The fix for a failure is to restore what was removed. The frozen list never changes. */
export function expectStillOffered(released, today) {
  const offered = new Set(today);
  expect(released.length).toBeGreaterThan(0);
  expect(
    released.filter((fact) => !offered.has(fact)),
    'The release offered these, and users may rely on them',
  ).toEqual([]);
}
