import type { Config } from '../config/config.js';
import type { Finding, Report } from '../diagnostics/finding.js';
import type { Emission } from '../emit/emit.js';
import type { KeptTexts } from '../emit/kept-texts.js';
import type { Lowering } from '../lower/lower.js';
import type { Entry } from '../model/entry.js';
import type { Workspace } from '../source/workspace.js';

/** A kind's part in each phase. It is handed only its own entries. */
export interface EntryKind extends Lowering {
  /** `earlier` is what lowering found. Watch mode keeps the result while the definition and config are unchanged. */
  check(entry: Entry, config: Config, report: Report, earlier: readonly Finding[]): void;
  /** It runs in every build, so it is also the place for checks that read the disk. */
  checkAll(sorted: readonly Entry[], config: Config, report: Report, workspace: Workspace): void | Promise<void>;
  /** May start the slow part of `emit` for an entry that will probably reach it. */
  foresee?(entry: Entry): void;
  emit(sorted: readonly Entry[], config: Config, report: Report, kept?: KeptTexts): Promise<Emission>;
}
