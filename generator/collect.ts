import type { Finding } from './diagnostics/finding.js';
import type { FrontEndContext, ManifestEntry, SourceFile } from './frontends/frontend.js';
import { readManifest } from './frontends/manifest/index.js';
import type { SortedFiles } from './frontends/sort-files.js';
import type { TypeScriptFrontEnd } from './frontends/typescript/index.js';
import type { Definition } from './model/definition.js';

export interface Collected {
  readonly definitions: readonly Definition[];
  readonly unbridged: number;
  /** Drupal plugins that were found but give no definition. */
  readonly skipped: number;
  /** The tsconfig to give a bundler, where it would not find the right one itself. */
  readonly tsconfig?: string;
}

/** Hands each source file to its front end. A front end is loaded only if there is a file for it. */
export class Collector {
  readonly #manifests = new Map<string, { text: string | undefined; entries: ManifestEntry[] }>();
  #typescript: TypeScriptFrontEnd | undefined;

  invalidate(changed: readonly string[]): void {
    this.#typescript?.invalidate(changed);
  }

  async typescript(): Promise<TypeScriptFrontEnd> {
    this.#typescript ??= new (await import('./frontends/typescript/index.js')).TypeScriptFrontEnd();
    return this.#typescript;
  }

  async collect({ manifests, scripts, drupal }: SortedFiles, context: FrontEndContext): Promise<Collected> {
    const entries = manifests.flatMap((file) => this.#readManifest(file, context));
    const withHandlers = entries.filter((entry) => entry.handler);
    const fromScripts =
      scripts.length + withHandlers.length > 0 ? (await this.typescript()).read(scripts, withHandlers, context) : [];
    const fromDrupal = drupal.some(({ path }) => /\.php$|mcp_tool_config\./.test(path))
      ? await (await import('./frontends/drupal/index.js')).readDrupal(drupal, context)
      : { definitions: [], unbridged: 0, skipped: 0 };
    const complete = entries.flatMap((entry) => (entry.handler ? [] : [entry.definition]));
    const definitions = [...complete, ...fromScripts, ...fromDrupal.definitions];
    return { ...fromDrupal, definitions, tsconfig: this.#typescript?.referencedTsconfig };
  }

  #readManifest(file: SourceFile, context: FrontEndContext): ManifestEntry[] {
    const key = `${file.source.mount}:${file.path}`;
    const text = context.workspace.read(file.path);
    const known = this.#manifests.get(key);
    if (known && known.text === text) return known.entries;
    const findings: Finding[] = [];
    const entries = readManifest(file, { ...context, report: (finding) => findings.push(finding) });
    findings.forEach(context.report);
    if (findings.length === 0) this.#manifests.set(key, { text, entries });
    return entries;
  }
}
