// What `npm` and `mcpb` share: a server that a client starts on its user's own machine.
import { join } from 'node:path';
import { unportableNames } from '../../../check/portable-names.js';
import type { Report } from '../../../diagnostics/finding.js';
import { toolsOf } from '../../../kinds/tool/tool.js';
import type { BuiltFile } from '../dist.js';
import type { LocalSettings } from '../embedded/local-server.js';
import { otherPlatforms } from '../native.js';
import { type BundlePlan, withRuntime } from '../plan.js';
import type { Files, Project } from './target.js';

/** Without a store, the program serves only stdio. */
const NOT_FOR_STDIO = [
  'store/upgrade.js',
  'store/sqlite.js',
  'store/postgres.js',
  'console/reply.js',
  'features/admin/routes.js',
];

/** On stdio there are no keys, so only the operations of devices have to be kept. */
export function needsStore({ entries }: Project): boolean {
  return toolsOf(entries).some(({ device }) => device !== undefined);
}

export function localPlan(plan: BundlePlan, settings: LocalSettings, platforms: readonly string[]): BundlePlan {
  return {
    ...withRuntime(plan, 'local-server', settings),
    unused: settings.hasStore ? plan.unused : [...plan.unused, ...NOT_FOR_STDIO],
    otherPlatforms: otherPlatforms(platforms),
  };
}

/** Users install these on every system. The names of devices have been checked with their tools. */
export function checkNames(files: Files, report: Report): void {
  for (const finding of unportableNames([...files.keys()].filter((path) => !path.startsWith('devices/'))))
    report(finding);
}

/** The project's README and licence. */
export function noticeFiles({ config: { root }, workspace }: Project): [string, BuiltFile][] {
  return workspace.list(root).flatMap(({ name, kind }): [string, BuiltFile][] => {
    const isNotice = kind === 'file' && /^(readme|licen[cs]e)(\.md|\.txt)?$/i.test(name);
    return isNotice ? [[name, { bytes: workspace.readBytes(join(root, name)) ?? new Uint8Array() }]] : [];
  });
}
