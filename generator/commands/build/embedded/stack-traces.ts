import { existsSync, readFileSync } from 'node:fs';
import { SourceMap, type SourceMapping } from 'node:module';
import { pathToFileURL } from 'node:url';

/** Like `--enable-source-maps`, but it needs no flag, and reads the map at the first trace instead of at start-up. */
export function mapStackTraces(): void {
  const mapFile = `${__filename}.map`;
  if (process.sourceMapsEnabled || !existsSync(mapFile)) return;
  const bundle = pathToFileURL(__filename).href;
  let map: SourceMap | undefined;

  const describe = (site: NodeJS.CallSite): string => {
    const frame = String(site);
    if (site.getFileName() !== bundle) return frame;
    const [line, column] = [site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
    map ??= new SourceMap(JSON.parse(readFileSync(mapFile, 'utf8')));
    const entry = map.findEntry(line - 1, column - 1) as SourceMapping;
    if (!entry.originalSource) return frame;
    const source = decodeURI(entry.originalSource).replace(/^(\.\.\/)+/, '');
    return frame.replace(
      `${bundle}:${line}:${column}`,
      () => `${source}:${entry.originalLine + 1}:${entry.originalColumn + 1}`,
    );
  };

  const describeSafely = (site: NodeJS.CallSite): string => {
    try {
      return describe(site);
    } catch {
      // A damaged map must not replace the error that is being reported.
      return String(site);
    }
  };

  Error.prepareStackTrace = (error, sites): string =>
    [Error.prototype.toString.call(error), ...sites.map(describeSafely)].join('\n    at ');
}
