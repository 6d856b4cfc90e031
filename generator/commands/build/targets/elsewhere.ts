// What a project may rely on only while it is served from its own folder.
import { isAbsolute, resolve } from 'node:path';
import type { Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { locate } from '../../../model/places.js';
import { isInside } from '../../../source/paths.js';
import { externalDependencies } from '../externals.js';
import type { Project } from './target.js';

/** An upstream's command is not bundled, so a script of the project that it names stays behind. */
export function checkCommands({ config, workspace }: Project, report: Report): void {
  for (const upstream of config.upstreams) {
    for (const [index, word] of ('command' in upstream ? upstream.command : []).entries()) {
      const path = resolve(config.root, word);
      const isProjectFile = (!isAbsolute(word) || isInside(config.root, path)) && workspace.kindOf(path) === 'file';
      if (!isProjectFile) continue;
      report({
        code: 'file-not-shipped',
        message: `The upstream ${quoted(upstream.name)} runs ${quoted(word)}, which is not in dist/.`,
        hint: 'Start the upstream from a published package, as with `npx`, or take its path from a `${VARIABLE}`.',
        span: locate(config.written, ['upstreams', upstream.name, 'command', index])?.value,
      });
    }
  }
}

/** The packages of `build.external`, for an `npm install` on another machine. */
export function installableDependencies(
  { config, workspace }: Project,
  imports: readonly string[],
  report: Report,
): Record<string, string> | undefined {
  const dependencies = externalDependencies(config, imports, workspace);
  for (const [name, spec] of Object.entries(dependencies ?? {})) {
    if (!spec.startsWith('file:')) continue;
    report({
      code: 'target-unsupported',
      message: `${quoted(name)} is a folder on this machine, so it cannot be installed on another.`,
      hint: 'Remove it from `build.external`, so that it is bundled.',
      span: locate(config.written, ['build', 'external'])?.value,
    });
  }
  return dependencies;
}

/** For a target that nobody runs `npm install` in. */
export function refuseExternals({ config }: Project, subject: string, report: Report): void {
  if (config.build.external.length === 0) return;
  report({
    code: 'target-unsupported',
    message: `${subject} installs no packages, so the packages in \`build.external\` would be missing.`,
    hint: 'Remove `build.external`, so that the packages are shipped with the code.',
    span: locate(config.written, ['build', 'external'])?.value,
  });
}
