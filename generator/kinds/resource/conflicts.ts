import { UriIndex } from '../../config/uri-overlap.js';
import type { Report } from '../../diagnostics/finding.js';
import { quoted } from '../../diagnostics/wording.js';
import { fieldSpan } from '../../model/entry.js';
import { compareText } from '../../source/workspace.js';
import type { Resource } from './resource.js';

export function checkUriConflicts(resources: readonly Resource[], report: Report): void {
  const valid = resources.filter(({ template }) => template);
  const prefixOf = ({ template }: Resource): string => String(template?.parts[0]);
  const earlier = new UriIndex<Resource>();
  // In this order, a template's first variable is not tried against the fixed text of all the others.
  for (const resource of valid.sort((left, right) => compareText(prefixOf(left), prefixOf(right)))) {
    const rival = earlier.rivalOf(resource.uri);
    earlier.add(resource.uri, resource);
    // A second definition of one path has been reported as that.
    if (!rival || rival.owner.path === resource.path) continue;
    const isSame = rival.owner.uri === resource.uri;
    report({
      code: 'uri-conflict',
      message: `\`${resource.path}\` and \`${rival.owner.path}\` both ${isSame ? 'have the URI' : 'match'} ${quoted(rival.uri)}.`,
      hint: isSame ? 'Give each its own URI.' : undefined,
      span: fieldSpan(resource, 'uri'),
      related: [{ message: 'the other resource', span: fieldSpan(rival.owner, 'uri') }],
    });
  }
}
