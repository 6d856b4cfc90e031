import { normalize } from 'node:path';
import { buildCodes } from '../diagnostics/catalogue/build.js';
import { catalogue } from '../diagnostics/catalogue/index.js';
import type { Finding } from '../diagnostics/finding.js';
import type { Workspace } from '../source/workspace.js';
import { type FileIgnores, type Ignore, MARK, readIgnores } from './ignore-comments.js';

type FindComments = (file: string, text: string) => Promise<(readonly [start: number, end: number])[]>;

const NONE: FileIgnores = { ignores: [], mistakes: [] };

/** Applies `toolwright-ignore` comments. It lives across builds, and parses a file again only if it has changed. */
export class Ignores {
  readonly #known = new Map<string, FileIgnores & { text: string }>();

  constructor(
    private readonly workspace: Workspace,
    private readonly findComments: FindComments,
  ) {}

  /** The findings that no comment excuses, and those about the comments in `ownFiles`. */
  async apply(findings: readonly Finding[], ownFiles: readonly string[] = []): Promise<Finding[]> {
    const used = new Set<Ignore>();
    const kept: Finding[] = [];
    for (const finding of findings) {
      const { code, span } = finding;
      const { ignores } = span && !catalogue[code].fixed ? await this.#read(normalize(span.file)) : NONE;
      const start = span?.start ?? 0;
      const excuses = ignores.filter((it) => it.code === code && it.scope.start <= start && start <= it.scope.end);
      for (const ignore of excuses) used.add(ignore);
      if (excuses.length === 0) kept.push(finding);
    }
    // A core error can keep the other checks from running.
    const isComplete = !kept.some(({ code }) => catalogue[code].fixed);
    // A front end passes over most files of a large site unread, and so does this.
    for (const file of new Set(ownFiles.filter((path) => this.workspace.hasRead(path)))) {
      const { ignores, mistakes } = await this.#read(file);
      const idle = ignores.filter((ignore) => isComplete && !used.has(ignore) && !(ignore.code in buildCodes));
      kept.push(...mistakes, ...idle.map(unusedFinding));
    }
    return kept;
  }

  async #read(file: string): Promise<FileIgnores> {
    const text = this.workspace.read(file) ?? '';
    const known = this.#known.get(file);
    if (known?.text === text) return known;
    const found = text.includes(MARK) ? readIgnores(file, text, await this.findComments(file, text)) : NONE;
    this.#known.set(file, { ...found, text });
    return found;
  }
}

function unusedFinding({ code, span, removal }: Ignore): Finding {
  return {
    code: 'ignore-unused',
    message: `There is no \`${code}\` here to ignore.`,
    span,
    // The tool may only be disabled for now, and the reason would be lost.
    ...(removal && { edits: [removal], isUnsafe: true }),
  };
}
