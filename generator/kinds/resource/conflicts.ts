// A fixed URI wins over any template that matches it. Two templates have no order, so they must not overlap at all.
import { repeats } from '../../check/conflicts.js';
import { commonUri } from '../../config/uri-overlap.js';
import { matcherOf, type UriTemplate } from '../../config/uri-template.js';
import type { Report } from '../../diagnostics/finding.js';
import { quoted } from '../../diagnostics/wording.js';
import { fieldSpan } from '../../model/entry.js';
import { compareText } from '../../source/workspace.js';
import type { Resource } from './resource.js';

export function checkUriConflicts(resources: readonly Resource[], report: Report): void {
  const refuse = (resource: Resource, other: Resource, verb: string, uri: string, hint?: string): void => {
    // A second definition of one path has been reported as that.
    if (resource.path === other.path) return;
    report({
      code: 'uri-conflict',
      message: `\`${resource.path}\` and \`${other.path}\` both ${verb} ${quoted(uri)}.`,
      hint,
      span: fieldSpan(resource, 'uri'),
      related: [{ message: 'the other resource', span: fieldSpan(other, 'uri') }],
    });
  };
  const valid = resources.filter(({ template }) => template);
  const repeated = repeats(valid, ({ uri }) => uri);
  for (const [resource, first] of repeated)
    refuse(resource, first, 'have the URI', resource.uri, 'Give each its own URI.');

  const templates = valid
    .flatMap((resource) => {
      const template = resource.template as UriTemplate;
      const prefix = matcherOf(template)?.prefix;
      return prefix && !repeated.has(resource) ? { resource, template, prefix } : [];
    })
    .sort((left, right) => compareText(left.prefix, right.prefix));
  // In this order, the earlier templates whose prefix begins the present one form a stack.
  const open: typeof templates = [];
  for (const item of templates) {
    while (!item.prefix.startsWith(open.at(-1)?.prefix ?? '')) open.pop();
    for (const other of open) {
      const uri = commonUri(item.template, other.template);
      if (uri === undefined) continue;
      refuse(item.resource, other.resource, 'match', uri);
      break;
    }
    open.push(item);
  }
}
