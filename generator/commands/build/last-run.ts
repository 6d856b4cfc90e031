// Carries what watch mode keeps in memory from one `build` to the next, so that only what an edit can reach is read and
// rendered again. Like the record of `generate`, it trusts the content of files and never their times.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { Compiler, isFarReaching } from '../../compile.js';
import { KeptTexts } from '../../emit/kept-texts.js';
import { FRONT_ENDS } from '../../frontends/index.js';
import type { Memory } from '../../frontends/typescript/index.js';
import { attempt } from '../../helpers.js';
import { writeAtomically } from '../../output/atomic.js';
import { keyOf, stateDirectory } from '../../output/cache.js';
import type { Observation } from '../../source/workspace.js';

const FILE = 'last-run.bin';
const CHECKSUM_BYTES = 4;

interface LastRun {
  readonly key: string;
  readonly hidden: ReadonlySet<string>;
  readonly inputs: readonly Observation[];
  readonly texts?: ReadonlyMap<string, unknown>;
  readonly typescript?: Memory;
}

/** A compiler that knows what still holds of the last run. */
export async function resumeCompiler(root: string): Promise<Compiler> {
  const last = attempt(() => decode(readFileSync(join(root, '.toolwright', FILE))));
  const afresh = (): Compiler => new Compiler({ root }, new KeptTexts());
  if (last?.key !== keyOf(root, {})) return afresh();
  const compiler = new Compiler({ root }, new KeptTexts(last.texts));
  const { workspace, collector } = compiler;
  for (const path of last.hidden) workspace.hidden.add(path);
  // Asking again also makes these this run's observations.
  const changes = last.inputs.filter((observation) => !workspace.stillHolds(observation));
  if (changes.some(isFarReaching)) return afresh();
  if (last.typescript) (await collector.frontEnd(FRONT_ENDS.typescript)).restore(last.typescript);
  collector.invalidate(changes.map(([, path]) => path));
  return compiler;
}

/** For a run without errors, and before the type check reads more. */
export function saveRun({ root, workspace, collector, keptTexts }: Compiler): void {
  const run: LastRun = {
    key: keyOf(root, {}),
    hidden: workspace.hidden,
    inputs: workspace.observations(),
    texts: keptTexts?.used,
    typescript: collector.ifLoaded(FRONT_ENDS.typescript)?.memory(),
  };
  // A read-only project still builds.
  attempt(() => writeAtomically(join(stateDirectory(root), FILE), encode(run)));
}

/** With a checksum, since a damaged text would still be read, and would go into generated/ as it is. */
function encode(run: LastRun): Buffer {
  const content = serialize(run);
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(content));
  return Buffer.concat([checksum, content]);
}

function decode(bytes: Buffer): LastRun | undefined {
  const content = bytes.subarray(CHECKSUM_BYTES);
  return bytes.readUInt32BE() === crc32(content) ? deserialize(content) : undefined;
}
