// Resource plugins and prompt configs are checked, and give no entry: a project that serves a module's tools must not
// begin to serve more. Every finding is a warning, since none of them stops a tool from working.
import type { Report } from '../../../diagnostics/finding.js';
import type { FrontEndContext, SourceFile } from '../../frontend.js';
import { openSite } from '../site.js';
import { checkPromptConfig, PROMPT_FILE } from './prompts.js';
import { checkResourcePlugins, NAMES_RESOURCE_PLUGIN } from './resources.js';

/** Gives the number of plugins and configs that it checked. */
export function checkContent(files: readonly SourceFile[], context: FrontEndContext): number {
  const { workspace } = context;
  const report: Report = (finding) => context.report({ ...finding, severity: 'warning' });
  const paths = files.map(({ path }) => path);
  const prompts = paths.filter((path) => PROMPT_FILE.test(path));
  for (const path of prompts) checkPromptConfig(path, workspace, report);
  const candidates = files.filter(
    ({ path }) => path.endsWith('.php') && NAMES_RESOURCE_PLUGIN.test(workspace.read(path) ?? ''),
  );
  if (candidates.length === 0) return prompts.length;
  // A site of its own, so that what only these plugins lead to cannot become an error of the tools'.
  return prompts.length + checkResourcePlugins(candidates, openSite({ ...context, report() {} }, paths), report);
}
