import { basename, dirname, sep } from 'node:path';
import type { Finding } from '../../diagnostics/finding.js';
import { pathOf } from '../../model/names.js';
import { isInside } from '../../source/paths.js';
import type { Found, FrontEndContext, SourceFile } from '../frontend.js';
import { readBridge } from './bridge.js';
import { checkContent } from './content/index.js';
import { Flaws } from './flaws/index.js';
import { readNativePlugin } from './native.js';
import { findPlugins, type Plugin } from './plugins.js';
import { openSite } from './site.js';

/** `files` holds every `.php` and `.yml` file under the sources, but for manifests. */
export async function readDrupal(files: readonly SourceFile[], context: FrontEndContext, found: Found): Promise<Found> {
  const relevant = withoutTestsAndCore(files);
  const findings: Finding[] = [];
  const site = openSite(
    { ...context, report: (finding) => void findings.push(finding) },
    relevant.map(({ path }) => path),
  );
  const discovery = findPlugins(
    relevant.filter(({ path }) => path.endsWith('.php')),
    site,
  );
  const native = discovery.plugins.filter(({ kind }) => kind === 'native');
  const paths = new Map<Plugin, string | undefined>();
  const definitions = native.flatMap((plugin) => {
    // One that Drupal cannot find is still read, so that its other mistakes show in the same run.
    const definition = readNativePlugin(plugin, site);
    const { id, enabled } = definition?.fields ?? {};
    paths.set(plugin, typeof id === 'string' && enabled !== false ? pathOf(plugin.source.mount, id) : undefined);
    return definition && plugin.isDiscovered ? [definition] : [];
  });
  const bridged = readBridge(
    discovery,
    relevant.filter(({ path }) => path.endsWith('.yml')),
    site,
  );
  const apiTools = discovery.plugins.filter(({ kind }) => kind === 'toolApi');
  for (const plugin of [...apiTools, ...bridged.paths.keys()]) paths.set(plugin, bridged.paths.get(plugin));
  const flaws = new Flaws(site);
  flaws.inspect(paths);
  flaws.mergedWith(findings).forEach(context.report);
  const checked = checkContent(relevant, context);
  return {
    ...found,
    definitions: [...found.definitions, ...definitions, ...bridged.definitions],
    unbridged: bridged.unbridged,
    skipped:
      found.skipped + discovery.unreadable.length + native.length - definitions.length + bridged.skipped + checked,
  };
}

/** Core is most of a site's files and has no tools. A source that is itself inside `tests` is meant. */
function withoutTestsAndCore(files: readonly SourceFile[]): SourceFile[] {
  const cores = files.filter(({ path }) => basename(path) === 'core.services.yml').map(({ path }) => dirname(path));
  return files.filter(
    ({ path, source }) =>
      !path.includes(`${sep}tests${sep}`, source.path.length) && !cores.some((core) => isInside(core, path)),
  );
}
