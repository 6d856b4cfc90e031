import { basename, dirname } from 'node:path';
import { filesUnder, MANIFEST_FILE } from '../source/discover.js';
import type { FrontEndContext, SourceFile } from './frontend.js';

type Kind = 'manifests' | 'scripts' | 'drupal';

export type SortedFiles = Record<Kind, SourceFile[]>;

const TEST_FILE = /\.(test|spec)\.[cm]?[jt]sx?$|[\\/]__tests__[\\/]/;

/** The files under the sources, by the front end that reads them. */
export function sortFiles({ config, workspace, report }: FrontEndContext): SortedFiles {
  const sorted: SortedFiles = { manifests: [], scripts: [], drupal: [] };
  const seen = new Set<string>();
  const holds = (path: string, pattern: RegExp): boolean => pattern.test(workspace.read(path) ?? '');
  const namesToolwright = (path: string): boolean => holds(path, /['"]toolwright['"]|\b(defineTool|ToolPluginBase)\b/);
  const warn = (file: string, message: string, hint: string): undefined => {
    report({ code: 'tool-undeclared', message, hint, span: { file, start: 0, end: 0 } });
  };
  for (const source of config.sources) {
    // A source inside another one has the say over its own files.
    const nested = config.sources.map(({ path }) => path).filter((path) => path !== source.path);
    const files = filesUnder(workspace, source.path, nested);
    const isInDrupal = insideDrupalCode(files);
    const kindOf = (path: string): Kind | undefined => {
      if (MANIFEST_FILE.test(path)) return 'manifests';
      if (/\.(ya?ml|json)$/i.test(path) && !isInDrupal(path) && holds(path, /\bdefaultConfiguration"?:/)) {
        return warn(
          path,
          'This looks like a manifest, but is not named like one.',
          'End its name in `.tool.yml` or `.tool.json`.',
        );
      }
      if (path.endsWith('.cjs') && !isInDrupal(path) && holds(path, /\bdefineTool\(/)) {
        return warn(
          path,
          'A tool cannot be read from a `.cjs` file.',
          'Write it with `import` and `export`, in a `.ts` or `.mjs` file.',
        );
      }
      if (/\.(php|yml)$/.test(path)) return 'drupal';
      if (TEST_FILE.test(path)) return undefined;
      // Drupal's own scripts are for browsers, and a site has thousands.
      if (/\.[cm]?tsx?$/.test(path)) return !isInDrupal(path) || namesToolwright(path) ? 'scripts' : undefined;
      return /\.m?js$/.test(path) && !isInDrupal(path) && namesToolwright(path) ? 'scripts' : undefined;
    };
    for (const path of files) {
      const key = `${source.mount}:${path}`;
      const kind = seen.has(key) || nested.includes(path) ? undefined : kindOf(path);
      seen.add(key);
      if (kind) sorted[kind].push({ path, source });
    }
  }
  return sorted;
}

/** Whether a file is in Drupal's core, or in a module, theme or profile. */
function insideDrupalCode(files: readonly string[]): (path: string) => boolean {
  const folders = new Set(
    files.filter((path) => /\.info\.yml$|^core\.services\.yml$/.test(basename(path))).map(dirname),
  );
  const isInside = (path: string): boolean => folders.has(path) || (dirname(path) !== path && isInside(dirname(path)));
  return (path) => folders.size > 0 && isInside(path);
}
