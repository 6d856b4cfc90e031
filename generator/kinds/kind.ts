import type { Config } from '../config/config.js';
import type { Finding, Report } from '../diagnostics/finding.js';
import type { Emission } from '../emit/emit.js';
import type { Lowering } from '../lower/lower.js';
import type { Entry } from '../model/entry.js';

/** A kind's part in each phase. It is handed only its own entries. */
export interface EntryKind extends Lowering {
  /** `earlier` is what lowering found. Watch mode keeps the result while the definition and config are unchanged. */
  check(entry: Entry, config: Config, report: Report, earlier: readonly Finding[]): void;
  checkAll(sorted: readonly Entry[], config: Config, report: Report): void;
  emit(sorted: readonly Entry[], config: Config, report: Report): Promise<Emission>;
}
