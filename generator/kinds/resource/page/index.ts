import { valueAt } from '../../../../runtime/shared/json.js';
import { type Finding, Refusal, type Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { asText } from '../../../helpers.js';
import { readSource } from '../../../source/read-source.js';
import type { Observation, Workspace } from '../../../source/workspace.js';
import type { Resource } from '../resource.js';
import { PageBundler } from './bundler.js';
import { Inliner, type Page } from './inline.js';

export interface BuiltPage {
  readonly html: string;
  readonly findings: readonly Finding[];
  /** While these hold, the page need not be built again. */
  readonly inputs: readonly Observation[];
}

export async function buildPage(
  resource: Resource,
  file: string,
  root: string,
  workspace: Workspace,
): Promise<BuiltPage> {
  const findings: Finding[] = [];
  const report: Report = (finding) => void findings.push({ ...finding, entry: resource.path });
  const bundler = new PageBundler(file, root, workspace, report);
  const text = (readSource(workspace, file, report) && bundler.text(file)) ?? '';
  const { html, remote } = await new Inliner(file, text, bundler, report).run().catch((error): Page => {
    if (!(error instanceof Refusal)) throw error;
    report(error.finding);
    return { html: '', remote: [] };
  });
  checkOrigins(resource, remote, report);
  return { html, findings, inputs: workspace.observations((path) => path === file || bundler.inputs.has(path)) };
}

function checkOrigins({ _meta = {} }: Resource, remote: Page['remote'], report: Report): void {
  const listed = [valueAt(_meta, ['ui', 'csp', 'resourceDomains']) ?? []].flat().map(asText);
  for (const { url, span } of remote) {
    const { origin, host } = URL.canParse(url, 'https://host')
      ? new URL(url, 'https://host')
      : { origin: url, host: url };
    const admits = (source: string): boolean => {
      const pattern = source.toLowerCase().replace(/^\w+:(\/\/)?|\/.*/g, '');
      return pattern.startsWith('*') ? host.endsWith(pattern.slice(1)) : pattern === host || pattern === '';
    };
    if (listed.some(admits)) continue;
    report({
      code: 'app-origin-blocked',
      message: `This page loads from ${quoted(origin)}, which its resource does not allow.`,
      hint: `Use a local copy, or add the origin to the resource's list \`_meta.ui.csp.resourceDomains\`.`,
      span,
    });
  }
}
