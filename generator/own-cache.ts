// What Toolwright keeps about itself, to start faster. It holds code, so it lives beside Toolwright's own, where only
// someone who could change that can write. No project has a part in it, and an install that is read-only goes without.
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { threadId } from 'node:worker_threads';
import { crc32 } from 'node:zlib';
import { attempt } from './helpers.js';
import { packageRoot, requireDependency } from './package-files.js';

const FOLDER = join(packageRoot, '.cache');

/** What was kept under this name, unless it is damaged or one of the files that it was made from has changed. */
export function recall(name: string): Buffer | undefined {
  return attempt(() => {
    const bytes = readFileSync(join(FOLDER, name));
    const end = bytes.indexOf('\n');
    const { sources, stamp, checksum } = JSON.parse(bytes.toString('utf8', 0, end));
    const content = bytes.subarray(end + 1);
    return stampOf(sources) === stamp && crc32(content) === checksum ? content : undefined;
  });
}

/**
 * `sources` may name files that must stay absent. `readSince` is when they were first read. If one has changed since,
 * nothing is kept.
 */
export function keep(name: string, sources: readonly string[], readSince: number, make: () => Buffer): void {
  attempt(() => {
    mkdirSync(FOLDER, { recursive: true });
    const stamp = stampOf(sources);
    if (sources.some((file) => changeTimeOf(file) >= readSince)) return;
    const content = make();
    const head = `${JSON.stringify({ sources, stamp, checksum: crc32(content) })}\n`;
    const temporary = join(FOLDER, `${name}.${process.pid}-${threadId}`);
    writeFileSync(temporary, Buffer.concat([Buffer.from(head), content]));
    renameSync(temporary, join(FOLDER, name));
  });
}

function stampOf(files: readonly string[]): string {
  return String([packageRoot, ...files.map(changeTimeOf)]);
}

/** No program can set a file's change time, so unlike a version or a modification time, it shows every rewrite. */
function changeTimeOf(file: string): number {
  return attempt(() => statSync(file, { throwIfNoEntry: false })?.ctimeMs) ?? 0;
}

type Exports = Record<string, unknown>;

/**
 * Loads a library that is one large CommonJS file, with the bytecode that V8 made for it in an earlier process.
 * `given` stands in for modules that it requires.
 */
export function requireWithBytecode(specifier: string, given: Exports = {}): Exports {
  const filename = requireDependency.resolve(specifier);
  const name = `${basename(filename)}-${process.arch}-${cachedDataVersionTag()}`;
  const cachedData = recall(name);
  const readSince = Date.now();
  const source = `(function (module, exports, require, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  // At the end, when the functions that a run needs have been compiled too.
  if (!cachedData || script.cachedDataRejected)
    process.once('exit', () => keep(name, [filename], readSince, () => script.createCachedData()));
  const module = { exports: {} };
  const fromFile = createRequire(filename);
  const require = (other: string): unknown => given[other] ?? fromFile(other);
  script.runInThisContext()(module, module.exports, require, filename, dirname(filename));
  return module.exports;
}
