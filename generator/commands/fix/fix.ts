import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { dirname, normalize } from 'node:path';
import { UsageError } from '../../../runtime/shared/errors.js';
import { Compiler } from '../../compile.js';
import type { ProjectOptions } from '../../config/project.js';
import type { Diagnostic, Verdict } from '../../diagnostics/diagnostic.js';
import { attempt, remember } from '../../helpers.js';
import { applyEdits, type Edit } from '../../model/edits.js';
import { onDisk, writeAtomically } from '../../output/atomic.js';
import { portablePath } from '../../source/paths.js';
import type { Workspace } from '../../source/workspace.js';
import { verdictOf } from '../generate.js';
import { selectEdits } from './select.js';

/** One fix often uncovers another. Only fixes that undo each other could need this many rounds. */
const MAX_ROUNDS = 20;

export interface Fixed {
  /** What is left. */
  readonly verdict: Verdict;
  readonly fixes: number;
  /** Relative to the project. */
  readonly changed: readonly string[];
  readonly skipped: readonly { readonly file: string; readonly reason: string }[];
}

/** Fixes in memory until nothing is left to fix, and only then writes each file, once. */
export async function fix(options: ProjectOptions, { unsafe }: { unsafe: boolean }): Promise<Fixed> {
  const compiler = new Compiler(options);
  const drafts = new Drafts(compiler.workspace);
  const isWanted = ({ fixable }: Diagnostic): boolean => fixable === 'safe' || (unsafe && fixable === 'unsafe');
  let fixes = 0;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const compilation = await compiler.run('check');
    const wanted = compilation.diagnostics
      .filter(isWanted)
      .map(({ edits = [] }) => edits.map((edit) => drafts.open(edit)));
    const { edits, taken } = selectEdits(wanted.filter((each) => each.every((edit) => edit !== undefined)));
    if (taken === 0) return { verdict: verdictOf(compilation), fixes, ...drafts.save(compiler.root) };
    fixes += taken;
    for (const [file, own] of edits) drafts.edit(file, own);
    compiler.refresh();
  }
  throw new UsageError('The fixes keep undoing each other, so no file was changed. Run `check` without `--fix`.');
}

interface Draft {
  readonly saved: Buffer;
  /** Why the file is left alone. */
  readonly obstacle?: string;
  text: string;
}

/** The files that are being fixed, by their real paths, so that a link stays a link and a file is edited once. */
class Drafts {
  readonly #drafts = new Map<string, Draft>();

  constructor(private readonly workspace: Workspace) {}

  /** The same edit, to the real file. Undefined if that cannot be changed. */
  open({ span, text }: Edit): Edit | undefined {
    const file = this.workspace.realPath(span.file);
    const { obstacle } = remember(this.#drafts, file, () => {
      const saved = onDisk(`${file} cannot be read`, () => readFileSync(file));
      const seen = (this.workspace.hasByteOrderMark(span.file) ? '\ufeff' : '') + this.workspace.read(span.file);
      return { saved, text: seen, obstacle: obstacleTo(file, saved, seen) };
    });
    return obstacle ? undefined : { span: { ...span, file }, text };
  }

  edit(file: string, edits: readonly Edit[]): void {
    const { workspace } = this;
    const draft = this.#drafts.get(file) as Draft;
    const mark = draft.text.startsWith('\ufeff') ? '\ufeff' : '';
    const before = draft.text.slice(mark.length);
    draft.text = mark + applyEdits(before, edits);
    for (const [question, path] of workspace.questions()) {
      const isSame = question === 'read' && workspace.read(path) === before && workspace.realPath(path) === file;
      if (isSame) workspace.unsaved.set(normalize(path), draft.text);
    }
  }

  save(root: string): Pick<Fixed, 'changed' | 'skipped'> {
    const nameOf = (file: string): string => portablePath(this.workspace.realPath(root), file);
    const drafts = [...this.#drafts];
    const changed = drafts.filter(([, { saved, text, obstacle }]) => !obstacle && !saved.equals(Buffer.from(text)));
    const [raced] = changed.find(([file, { saved }]) => !attempt(() => readFileSync(file))?.equals(saved)) ?? [];
    if (raced) throw new UsageError(`${nameOf(raced)} changed meanwhile, so no file was fixed. Run the command again.`);
    for (const [file, { text }] of changed) {
      onDisk(`${nameOf(file)} cannot be written`, () => writeAtomically(file, text, statSync(file)));
    }
    return {
      changed: changed.map(([file]) => nameOf(file)),
      skipped: drafts.flatMap(([file, { obstacle }]) => (obstacle ? { file: nameOf(file), reason: obstacle } : [])),
    };
  }
}

function obstacleTo(file: string, saved: Buffer, seen: string): string | undefined {
  // Writing the decoded text back would replace the bytes that could not be decoded.
  if (!saved.equals(Buffer.from(seen))) return 'it is not UTF-8 text, or is being changed';
  const mayWrite = attempt(() => [file, dirname(file)].map((path) => accessSync(path, constants.W_OK)));
  return mayWrite && statSync(file).mode & 0o222 ? undefined : 'it is read-only';
}
