// The findings that a project has accepted for now, so that a pipeline can fail on new ones alone.
import { mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UsageError } from '../../../runtime/shared/errors.js';
import { isObject, type Json } from '../../../runtime/shared/json.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { attempt } from '../../helpers.js';
import { onDisk, writeAtomically } from '../../output/atomic.js';
import { compareText } from '../../source/workspace.js';
import { type Identified, identityOf } from '../report/identity.js';

const FORMAT = 1;
/** With one of these, other checks have not run, so accepting it would hide every new finding behind it. */
const BLINDING = ['config-invalid', 'syntax-error', 'limit-exceeded', 'no-tools'];

export type Baseline = readonly (Identified & { readonly count: number })[];

export function baselineOf(diagnostics: readonly Diagnostic[]): Baseline {
  const entries = new Map<string, Baseline[number]>();
  const accepted = diagnostics.filter(({ code }) => !BLINDING.includes(code));
  for (const { file, code, message } of accepted.toSorted((left, right) => compareText(right.message, left.message))) {
    const identity = identityOf({ file, code, message });
    entries.set(identity, { file, code, message, count: (entries.get(identity)?.count ?? 0) + 1 });
  }
  return [...entries].sort(([left], [right]) => compareText(left, right)).map(([, entry]) => entry);
}

/** One finding a line, so that a diff or a merge touches only those that changed. */
export function writeBaseline(file: string, baseline: Baseline): void {
  const lines = baseline.map((entry) => `\n    ${JSON.stringify(entry)}`).join(',');
  const text = `{\n  "format": ${FORMAT},\n  "findings": [${lines && `${lines}\n  `}]\n}\n`;
  onDisk(`The baseline ${file} cannot be written`, () => {
    const present = statSync(file, { throwIfNoEntry: false });
    // A slip, such as a source's path in the flag's place, must not cost that file. A merge may have left markers.
    if (present?.size && !/"findings"\s*:/.test(readFileSync(file, 'utf8'))) {
      throw new UsageError(`${file} is not a baseline, so it is left as it is. Name another file.`);
    }
    mkdirSync(dirname(file), { recursive: true });
    writeAtomically(attempt(() => realpathSync(file)) ?? file, text, present);
  });
}

export function readBaseline(file: string): Baseline {
  const refuse = (problem: string): UsageError =>
    new UsageError(`The baseline ${file} ${problem}. Write it with \`toolwright check --write-baseline ${file}\`.`);
  let parsed: Json;
  try {
    parsed = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    throw refuse(`cannot be read: ${messageOf(error)}`);
  }
  const { format, findings } = isObject(parsed) ? parsed : { format: null, findings: null };
  if (typeof format === 'number' && format > FORMAT) {
    throw new UsageError(
      `The baseline ${file} has format ${format}, and this release reads ${FORMAT}. Upgrade Toolwright.`,
    );
  }
  if (format !== FORMAT || !Array.isArray(findings)) throw refuse('has no `format` and list of `findings`');
  const wrong = findings.findIndex((entry) => !isEntry(entry));
  if (wrong >= 0) throw refuse(`lacks a \`code\`, a \`message\` or a \`count\` in finding ${wrong + 1}`);
  return findings as unknown as Baseline;
}

function isEntry(entry: Json): boolean {
  if (!isObject(entry) || !Number.isInteger(entry.count) || (entry.count as number) < 1) return false;
  return [entry.file ?? '', entry.code, entry.message].every((text) => typeof text === 'string');
}

/** The findings that the baseline lacks. `mended` counts those of the baseline that are gone. */
export function applyBaseline(
  diagnostics: readonly Diagnostic[],
  baseline: Baseline,
): { fresh: Diagnostic[]; mended: number } {
  const [allowed, found] = [countsOf(baseline), countsOf(baselineOf(diagnostics))];
  const fresh = diagnostics.flatMap((diagnostic) => {
    const identity = identityOf(diagnostic);
    const [limit = 0, actual] = [allowed.get(identity), found.get(identity)];
    if (actual === undefined || limit === 0) return diagnostic;
    // Twins differ only in their lines, so any of them may be the new one.
    const note = `The baseline allows ${limit} of these in this file, and there are ${actual}.`;
    return actual > limit ? { ...diagnostic, hint: `${diagnostic.hint}\n${note}` } : [];
  });
  const mended = [...allowed].reduce(
    (sum, [identity, limit]) => sum + Math.max(0, limit - (found.get(identity) ?? 0)),
    0,
  );
  return { fresh, mended };
}

/** A merge can leave an entry twice, which allows no more than once. */
function countsOf(baseline: Baseline): Map<string, number> {
  return new Map(baseline.map((entry) => [identityOf(entry), entry.count]));
}
