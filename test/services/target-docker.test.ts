// No container engine is used. The Dockerfile is linted, and its instructions are carried out in a temporary folder.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { validate } from 'dockerfile-utils';
import { beforeAll, expect, test } from 'vitest';
import { tool } from '../commands/build/support.js';
import { buildFor } from '../commands/build/target-project.js';
import { afterFile } from '../support/clean-up.js';
import { LEAN } from '../support/compile.js';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { createProject, temporaryDirectory } from '../support/project.js';

const slow =
  'async execute(_input: {}, gateway) { await gateway.progress({ progress: 1 }); await new Promise((done) => setTimeout(done, 3000)); return String(process.getuid?.()); }';
const project = createProject({ ...LEAN, 'tools/slow.ts': tool('slow', slow), 'dist/.env': 'SECRET=1' });
const isRoot = process.getuid() === 0;

beforeAll(() => buildFor('docker', project));

/** Carries out the instructions under a folder that stands for the image's root, and gives the image's settings. */
function buildImage() {
  const root = temporaryDirectory();
  chmodSync(root, 0o755);
  // The one that runs the tests may be in a home folder that the image's user cannot enter.
  mkdirSync(join(root, 'bin'));
  cpSync(process.execPath, join(root, 'bin/node'));
  const inImage = (text) => text.replace(/(?<=^|[\s"])\/(app|data)\b/g, `${root}/$1`);
  const context = project.read('dist/.dockerignore').match(/(?<=^!).+/gm);
  const image = { root, env: { PATH: join(root, 'bin') } };
  const steps = {
    ENV: (text) => Object.assign(image.env, Object.fromEntries([text.split('=')])),
    WORKDIR(text) {
      image.cwd = text;
      mkdirSync(text, { recursive: true });
    },
    COPY(text) {
      for (const name of text === '. ./' ? context : [text.split(' ')[0]])
        cpSync(join(project.root, 'dist', name), join(image.cwd, name), { recursive: true });
    },
    RUN(text) {
      // The machine's own cache is not the image's, and only root can give a folder away.
      const command = text.replace('npm cache clean --force', 'true').replace(/chown \S+/, isRoot ? '$&' : 'true');
      execFileSync('sh', ['-c', command], {
        cwd: image.cwd,
        env: { ...process.env, npm_config_prefer_offline: 'true' },
      });
    },
    USER: (text) =>
      isRoot && Object.assign(image, { uid: Number(text.split(':')[0]), gid: Number(text.split(':')[1]) }),
    HEALTHCHECK: (text) => Object.assign(image, { healthCheck: JSON.parse(text.split('CMD')[1]) }),
    ENTRYPOINT: (text) => Object.assign(image, { entryPoint: JSON.parse(text) }),
    VOLUME: (volume) => Object.assign(image, { volume }),
  };
  for (const [, name, text] of project
    .read('dist/Dockerfile')
    .replaceAll('\\\n', '')
    .matchAll(/^([A-Z]+) (.*)/gm))
    if (name !== 'FROM' && name !== 'EXPOSE') steps[name](inImage(text));
  return image;
}

test('the linter finds nothing in the Dockerfile', () => {
  const text = project.read('dist/Dockerfile');
  expect(validate(text)).toEqual([]);
  expect(validate(text.replace('--interval', '--every'))).not.toEqual([]);
});

test('the image serves as a user that is not root, keeps its store in the volume, and drains on SIGTERM', async () => {
  const { root, volume, entryPoint, healthCheck, ...options } = buildImage();
  const run = ([command, ...args], env) =>
    spawnSync(command, args, { ...options, env: { ...options.env, ...env }, encoding: 'utf8' });
  expect(readdirSync(join(root, 'app'))).not.toContain('.env');
  if (isRoot) expect(run(['node', '-e', `fs.appendFileSync('${root}/app/server.mjs', '')`]).stderr).toContain('EACCES');

  const created = run([...entryPoint.slice(0, 2), 'keys', 'create', 'client', '--allow', '**:read,call']);
  const [key] = /twk_\S+/.exec(created.stdout) ?? expect.fail(created.stderr);
  expect(existsSync(join(volume, '.toolwright/store.db'))).toBe(true);

  expect(entryPoint.join(' ')).toContain('--host 0.0.0.0');
  const child = spawn(entryPoint[0], [...entryPoint.slice(1), '--host', '127.0.0.1', '--port', '0'], options);
  afterFile(() => child.kill('SIGKILL'));
  const exited = once(child, 'close');
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  await expect.poll(() => log, { timeout: 60_000 }).toMatch(/listening on \S+\n/);
  const url = new URL(/listening on (\S+)/.exec(log)[1]);
  const HEALTH_URL = options.env.HEALTH_URL.replace('8787', url.port);
  expect(run(healthCheck, { HEALTH_URL }).status).toBe(0);

  const client = await connectHttp(ERAS[1], url, { key });
  const answered = client.call('slow', {}, { onprogress: () => child.kill('SIGTERM') });
  await expect.poll(async () => (await fetch(new URL('~ready', url))).status, { timeout: 60_000 }).toBe(503);
  expect(textOf(await answered)).toBe(String(isRoot ? 1000 : process.getuid()));
  expect(await exited).toEqual([0, null]);
  expect(run(healthCheck, { HEALTH_URL }).status).toBe(1);
});
