import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type BuiltFile, writeDist } from './dist.js';

/** Runs `verify` in each program that was built, and says whether all passed. Their reports go to stderr. */
export async function verifyDist(
  root: string,
  files: ReadonlyMap<string, BuiltFile>,
  hostWords: readonly string[],
): Promise<boolean> {
  const copy = mkdtempSync(join(tmpdir(), 'toolwright-verify-'));
  try {
    // In a copy, nothing of the project can stand in for what dist/ lacks. But `build.external` needs its packages.
    const folder = files.has('package.json') ? join(root, 'dist') : copy;
    if (folder === copy) writeDist(copy, files);
    const devices = [...files.keys()].filter((name) => /^devices\/.+\.mjs$/.test(name));
    const runs = [['server.mjs', 'verify', ...hostWords], ...devices.map((name) => [name, '--verify'])] as [
      string,
      ...string[],
    ][];
    let hasPassed = true;
    for (const [program, ...words] of runs) {
      process.stderr.write(`verifying dist/${program}\n`);
      const child = spawn(process.execPath, [join(folder, program), ...words], {
        cwd: root,
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      for (const stream of [child.stdout, child.stderr]) stream.pipe(process.stderr, { end: false });
      if ((await once(child, 'close'))[0] !== 0) hasPassed = false;
    }
    return hasPassed;
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
