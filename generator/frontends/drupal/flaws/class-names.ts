import type { Finding } from '../../../diagnostics/finding.js';
import { isOneSlip } from '../../../diagnostics/suggest.js';
import type { Span } from '../../../model/places.js';
import { addImport, replace, respell, safe, turningOn } from '../fixes.js';
import { methodsOf } from '../library.js';
import type { Method, Name } from '../php/ast.js';
import { type PhpClass, shortName } from '../php/declarations.js';
import { isClass } from '../php/types.js';
import { isWritten, type Visit, walk } from '../php/walk.js';
import type { Site } from '../site.js';
import type { Flaw, Reach } from './flaw.js';

interface Use {
  readonly node: Name;
  readonly reach: Reach;
  readonly method?: Method;
  /** Whether the class inherits from it. Drupal skips such a class in silence. */
  readonly isAncestor: boolean;
  /** The expression that names it. */
  readonly around: Span;
}

const ANCESTOR_ROLES = ['extends', 'implements', 'traits'];
const CALLED_BY_DRUPAL = /^(__construct|create|(do)?execute|checkaccess|defaultconfiguration|isenabled)$/i;
/** The kinds of node that evaluate all of their children. */
const UNCONDITIONAL = new Set(
  'block expressionstatement return assign call staticlookup propertylookup offsetlookup new array entry namedargument cast'.split(
    ' ',
  ),
);

/** One flaw for each class that is named and does not exist, by its full name. */
export function missingClasses(owner: PhpClass, site: Site): Map<string, Flaw> {
  const uses = new Map<string, Use[]>();
  for (const visit of walk(owner.node)) {
    const { node } = visit;
    if (node.kind !== 'name' || !namesClass(visit) || !isClass(node.name) || /^(self|parent)$/i.test(node.name))
      continue;
    const { name } = owner.names.reference(node);
    if (site.library.isMissing(name)) uses.set(name, [...(uses.get(name) ?? []), describeUse(visit, node, owner)]);
  }
  return new Map(
    [...uses].flatMap(([name, all]) => describeMissing(name, all, owner, site).map((flaw) => [name, flaw])),
  );
}

function namesClass({ parent, role = '' }: Visit): boolean {
  if (!parent) return false;
  if (parent.node.kind === 'bin') return parent.node.type === 'instanceof' && role === 'right';
  if (role === 'what') return ['new', 'staticlookup', 'catch'].includes(parent.node.kind);
  return role === 'type' || role === 'types' || ANCESTOR_ROLES.includes(role);
}

function describeUse(visit: Visit, node: Name, owner: PhpClass): Use {
  const path: Visit[] = [];
  for (let step = visit.parent; step?.parent; step = step.parent) path.push(step);
  const [parent, member] = [visit.parent?.node, path.at(-1)?.node];
  const around = owner.names.span(parent?.kind === 'new' ? parent : node);
  const isAncestor = ANCESTOR_ROLES.includes(visit.role ?? '') && path.length <= 1;
  const use = (reach: Reach, method?: Method): Use => ({ node, around, isAncestor, reach, method });
  if (isAncestor) return use('tool');
  const isName =
    parent?.kind === 'staticlookup' && parent.offset.kind === 'identifier' && parent.offset.name === 'class';
  if (isName) return use('some');
  const attribute = path.at(-2)?.node;
  if (attribute?.kind === 'attribute')
    return use(shortName(owner.names.resolveClass(attribute.name)) === 'Tool' ? 'site' : 'some');
  if (parent?.kind === 'property')
    return use(!parent.nullable && isInjected(parent.name.name, owner) ? 'tool' : 'some');
  if (member?.kind !== 'method' || !CALLED_BY_DRUPAL.test(member.name.name)) return use('some');
  // No argument and no result can be of a class that does not exist.
  if (path.length <= 2 && (parent?.kind === 'method' || (parent?.kind === 'parameter' && !parent.value))) {
    return use(parent.nullable ? 'some' : 'tool', member);
  }
  const mayLeaveFirst = walk(member).some(
    (other) => other.node.kind === 'return' && other.node.loc.end.offset <= node.loc.start.offset,
  );
  const isCertain = !mayLeaveFirst && path.slice(0, -1).every((step) => UNCONDITIONAL.has(step.node.kind));
  return use(isCertain ? 'tool' : 'some', member);
}

/** Whether building the plugin sets the property. */
function isInjected(property: string, owner: PhpClass): boolean {
  return methodsOf(owner)
    .filter(({ name }) => /^(__construct|create)$/i.test(name.name))
    .flatMap((method) => walk(method, ({ kind }) => UNCONDITIONAL.has(kind)))
    .some((visit) => {
      const { node } = visit;
      return (
        node.kind === 'propertylookup' &&
        node.offset.kind === 'identifier' &&
        node.offset.name === property &&
        isWritten(visit)
      );
    });
}

function describeMissing(name: string, uses: readonly Use[], owner: PhpClass, site: Site): Flaw[] {
  const { names } = owner;
  const worst = uses.find(({ reach }) => reach === 'site') ?? uses.find(({ reach }) => reach === 'tool') ?? uses[0];
  if (!worst) return [];
  const text = site.workspace.read(names.file) ?? '';
  const imported = names.importOf(worst.node.name);
  // Code that supports several releases asks first.
  if (imported && worst.reach === 'some' && /\b(class|interface)_exists\(/.test(text)) return [];
  const isBare = !imported && worst.node.resolution === 'uqn';
  const span = imported?.span ?? names.span(worst.node);
  const advice = isBare ? adviseOnImport(uses, worst.node.name, owner, site) : adviseOnSpelling(name, span, site);
  const fix = advice.edits && (uses.some(({ isAncestor }) => isAncestor) ? turningOn : safe)(...advice.edits);
  const message = isBare
    ? `\`${worst.node.name}\` is not imported, and there is no class \`${name}\`.`
    : `There is no class \`${name}\`.`;
  const { reach, method } = worst;
  const related = imported && [{ message: 'used here', span: names.span(worst.node) }];
  return [
    {
      code: 'class-missing',
      message,
      hint: advice.hint,
      ...fix,
      span,
      related,
      reach,
      method,
      echoes: uses.map(({ around }) => around),
    },
  ];
}

type Advice = Pick<Finding, 'hint' | 'edits'>;

function adviseOnImport(
  uses: readonly Use[],
  short: string,
  { names }: PhpClass,
  { library, workspace }: Site,
): Advice {
  const text = workspace.read(names.file) ?? '';
  const rewrite = (written: string): Advice => ({
    hint: `Write \`${written}\`.`,
    ...safe(...uses.map(({ node }) => replace(names.span(node), written))),
  });
  const candidates = library.candidates(short).filter((name) => !library.isMissing(name));
  const [only] = candidates;
  if (candidates.length > 1) return { hint: `Import one of ${candidates.map((name) => `\`${name}\``).join(', ')}.` };
  if (only && !only.includes('\\')) return rewrite(`\\${only}`);
  const meant = [...names.imports.map(({ alias }) => alias), 'parent', 'self', 'static'].find((name) =>
    isOneSlip(short, name),
  );
  const slip = meant && names.importOf(meant);
  // Either the import or its uses are misspelt, and only one of the two names exists.
  if (slip && library.isMissing(slip.name)) return adviseOnSpelling(slip.name, slip.span, { library, workspace });
  if (!only) return meant ? rewrite(meant) : {};
  const edit = addImport(text, names, only);
  return { hint: `Add \`use ${only};\`.`, ...(edit && safe(edit)) };
}

function adviseOnSpelling(
  name: string,
  span: Span,
  { library, workspace }: Pick<Site, 'library' | 'workspace'>,
): Advice {
  const [only, other] = library.candidates(shortName(name)).filter((each) => !library.isMissing(each));
  const meant = library.correctionOf(name) ?? (other ? undefined : only);
  if (!meant) return {};
  const text = workspace.read(span.file) ?? '';
  const edit = respell(text, span, name, meant) ?? respell(text, span, `\\${name}`, `\\${meant}`);
  return { hint: `Did you mean \`${meant}\`?`, ...(edit && safe(edit)) };
}
