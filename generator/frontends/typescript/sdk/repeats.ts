// One name is often registered twice: in the two branches of an `if`, or on two servers. That is a mistake only where
// both calls are sure to run.
import { idProblem } from '../../../config/ids.js';
import type { Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import type { Definition } from '../../../model/definition.js';
import { pathOf } from '../../../model/names.js';
import { mergeMembers } from '../../../model/places.js';
import ts from '../compiler.js';
import type { Bindings } from '../slice/bindings.js';
import { forEachDescendant } from '../syntax.js';
import type { Site } from './sites.js';

export interface Registered {
  readonly definition: Definition;
  readonly site: Site;
  readonly bindings: Bindings;
}

/** One definition for each name or URI of a kind. A tool's has its wire name. */
export function settle(all: readonly Registered[], report: Report): Definition[] {
  const byPath = new Map<string, Registered>();
  for (const tool of all) {
    const { kind, mount, fields, span } = tool.definition;
    const path = pathOf(mount, String(fields.id));
    const key = `${kind} ${pathOf(mount, String(fields.uri ?? fields.id))}`;
    const first = byPath.get(key);
    const follows = first && alwaysFollows(first, tool);
    // fastmcp lets the later tool replace the earlier.
    if (!first || (follows && tool.site.advertiser.dialect === 'fastmcp')) byPath.set(key, tool);
    else {
      const related = [{ message: 'the first registration', span: first.definition.span }];
      const name = quoted(String(fields.uri ?? fields.id));
      // An SDK tells templates apart by their names, so one pattern may be registered twice.
      const isRefused = !String(fields.uri).includes('{') || fields.id === first.definition.fields.id;
      if (follows && isRefused) {
        const message = `${name} is already registered, so the server fails here when it starts.`;
        report({ code: 'name-duplicate', message, hint: 'Rename one of them.', span, related });
      } else if (JSON.stringify(fields) !== JSON.stringify(first.definition.fields)) {
        const message = `${name} is also registered in another form, and a build cannot know which is served. The first is used.`;
        const hint = 'If these are two servers, check each by itself, or give each a source with its own `mount`.';
        report({ code: 'value-unknown', message, hint, span, related, entry: path });
      }
    }
  }
  const taken = new Set<unknown>();
  return Array.from(byPath.values(), ({ definition }) => {
    const { kind, fields, provider } = definition;
    if (kind !== 'tool') return definition;
    // Two servers under two mounts may share a name.
    const keepsItsName = provider?.kind === 'upstream' && provider.upstream === undefined && !taken.has(fields.id);
    if (!keepsItsName) return definition;
    taken.add(fields.id);
    // An invalid name is reported as an id, and once is enough.
    return {
      ...definition,
      fields: idProblem(String(fields.id)) ? fields : mergeMembers(fields, { wireName: fields.id as string }),
    };
  });
}

/** Whether both calls are statements of one block, on one server, with no way out between them. */
function alwaysFollows(first: Registered, second: Registered): boolean {
  const [earlier, later] = [first.site.call, second.site.call];
  const isPlain = ({ site, bindings }: Registered): boolean =>
    bindings.all.length === 0 && site.advertiser.dialect !== 'json' && ts.isExpressionStatement(site.call.parent);
  const receiverOf = ({ expression }: ts.CallExpression): string => expression.getText().replace(/\.\w+$/, '');
  const block = earlier.parent.parent;
  if (!isPlain(first) || !isPlain(second) || earlier === later || block !== later.parent.parent) return false;
  if (!(ts.isBlock(block) || ts.isSourceFile(block)) || receiverOf(earlier) !== receiverOf(later)) return false;
  let mayLeave = false;
  forEachDescendant(block, (node) => {
    const leaves = ts.isReturnStatement(node) || ts.isBreakOrContinueStatement(node);
    const reassigns = ts.isBinaryExpression(node) && node.left.getText() === receiverOf(later);
    const isInFlow = (): boolean =>
      ts.findAncestor(node, ts.isFunctionLike) === ts.findAncestor(later, ts.isFunctionLike);
    mayLeave ||= (leaves || reassigns) && node.pos >= earlier.end && node.end <= later.pos && isInFlow();
  });
  return !mayLeave;
}
