import type { Definition } from '../../model/definition.js';
import type { FrontEndContext, SourceFile } from '../frontend.js';

export interface DrupalFindings {
  readonly definitions: Definition[];
  /** Tool API tools that no enabled bridge config names. */
  readonly unbridged: number;
  /** Plugins that give no definition, such as misplaced ones and derivers. They count against `no-tools`. */
  readonly skipped: number;
}

/** `files` holds every `.php` and `.yml` file under the sources, but for manifests. */
export async function readDrupal(_files: readonly SourceFile[], _context: FrontEndContext): Promise<DrupalFindings> {
  return { definitions: [], unbridged: 0, skipped: 0 };
}
