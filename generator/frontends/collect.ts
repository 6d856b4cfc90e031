import { basename, dirname, join } from 'node:path';
import { filesUnder, HOST_FILES, isManifest, MANIFEST_FILE, manifestKind } from '../source/discover.js';
import type { Found, FrontEnd, FrontEndContext, SourceFile } from './frontend.js';
import { type Candidate, FRONT_ENDS, type Row } from './index.js';

const ROWS: readonly Row[] = Object.values(FRONT_ENDS);

/** Hands each source file to its front end, and keeps the front ends between builds. */
export class Collector {
  readonly #loaded = new Map<Row, FrontEnd>();

  invalidate(changed: readonly string[]): void {
    for (const frontEnd of this.#loaded.values()) frontEnd.invalidate?.(changed);
  }

  async frontEnd<Own extends Row>(row: Own): Promise<Awaited<ReturnType<Own['load']>>> {
    if (!this.#loaded.has(row)) this.#loaded.set(row, await row.load());
    return this.#loaded.get(row) as Awaited<ReturnType<Own['load']>>;
  }

  ifLoaded<Own extends Row>(row: Own): Awaited<ReturnType<Own['load']>> | undefined {
    return this.#loaded.get(row) as Awaited<ReturnType<Own['load']>> | undefined;
  }

  async collect(claimed: ReadonlyMap<Row, readonly SourceFile[]>, context: FrontEndContext): Promise<Found> {
    let found: Found = { definitions: [], unbridged: 0, skipped: 0, hostFile: findHostFile(context) };
    for (const [row, files] of claimed) {
      const isNeeded = row.isNeeded?.(files, found) ?? files.length > 0;
      if (isNeeded) found = await (await this.frontEnd(row)).read(files, context, found);
    }
    return found;
  }
}

function findHostFile({ config, workspace, report }: FrontEndContext): string | undefined {
  const [file, other] = HOST_FILES.map((name) => join(config.root, name)).filter((path) => workspace.kindOf(path));
  if (file && other) {
    const message = `The project has two host modules, this one and \`${basename(file)}\`.`;
    report({ code: 'host-invalid', message, hint: 'Keep one of them.', span: { file: other, start: 0, end: 0 } });
  }
  return file;
}

/** The files under the sources, by the front end that claims them. */
export function claimFiles({ config, workspace, report }: FrontEndContext): Map<Row, SourceFile[]> {
  const claimed = new Map(ROWS.map((row): [Row, SourceFile[]] => [row, []]));
  const seen = new Set<string>();
  for (const source of config.sources) {
    // A source inside another one has the say over its own files.
    const nested = config.sources.map(({ path }) => path).filter((path) => path !== source.path);
    const files = filesUnder(workspace, source.path, nested);
    const isInDrupal = insideDrupalCode(files);
    for (const path of files) {
      const key = `${source.mount}:${path}`;
      // Several sources may each take their own operations from one document.
      const isNew = source.reads === 'openapi' || (!seen.has(key) && !nested.includes(path));
      seen.add(key);
      if (!isNew) continue;
      const holds = (pattern: RegExp): boolean => pattern.test(workspace.read(path) ?? '');
      const file = { path, source, holds, isManifest: isManifest(workspace, path), isInDrupal: () => isInDrupal(path) };
      const slip = source.reads === 'openapi' ? undefined : misnaming(file);
      if (slip) report({ code: 'tool-undeclared', ...slip, span: { file: path, start: 0, end: 0 } });
      else claimed.get(ROWS.find((row) => row.claims(file)) as Row)?.push({ path, source });
    }
  }
  return claimed;
}

function misnaming({ path, isManifest, isInDrupal, holds }: Candidate): { message: string; hint: string } | undefined {
  if (isManifest || MANIFEST_FILE.test(path)) return undefined;
  const kind = manifestKind(path);
  if (kind !== 'tool') {
    const hasKey = (keys: string): boolean => holds(new RegExp(`^[-\\s]{0,4}"?(${keys})"?:`, 'm'));
    const isNearly =
      hasKey('id') && hasKey('uri|template|handler|upstream|permission') && !hasKey('langcode|uuid|dependencies|model');
    if (!isNearly || isInDrupal()) return undefined;
    const hint = 'If it is meant for Toolwright, add `defaultConfiguration: { enabled: true }`.';
    return {
      message: `This looks like a ${kind}'s manifest, but it has no \`defaultConfiguration\`, so it is left out.`,
      hint,
    };
  }
  if (/\.(ya?ml|json)$/i.test(path) && !isInDrupal() && holds(/\bdefaultConfiguration"?:/)) {
    const meant = holds(/^[-\s]{0,4}"?uri"?:/m) ? 'resource' : holds(/^[-\s]{0,4}"?template"?:/m) ? 'prompt' : 'tool';
    const hint = `End its name in \`.${meant}.yml\` or \`.${meant}.json\`.`;
    return { message: 'This looks like a manifest, but is not named like one.', hint };
  }
  if (!path.endsWith('.cjs') || isInDrupal() || !holds(/\bdefineTool\(/)) return undefined;
  const hint = 'Write it with `import` and `export`, in a `.ts` or `.mjs` file.';
  return { message: 'A tool cannot be read from a `.cjs` file.', hint };
}

function insideDrupalCode(files: readonly string[]): (path: string) => boolean {
  const folders = new Set(
    files.filter((path) => /\.info\.yml$|^core\.services\.yml$/.test(basename(path))).map(dirname),
  );
  const isInside = (path: string): boolean => folders.has(path) || (dirname(path) !== path && isInside(dirname(path)));
  return (path) => folders.size > 0 && isInside(path);
}
