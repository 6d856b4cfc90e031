// Functions, methods, properties, constants and services that a class uses and that do not exist.
import { distance } from 'fastest-levenshtein';
import { didYouMean } from '../../../diagnostics/suggest.js';
import { MARKUP } from '../fixes.js';
import { type Declared, isOutline, methodsOf } from '../library.js';
import type { Call, Identifier, Lookup, Method, Name } from '../php/ast.js';
import { type PhpClass, shortName } from '../php/declarations.js';
import { FRAMEWORK } from '../php/hierarchy.js';
import { accepts, declaredType, formatType } from '../php/types.js';
import { PhpArray, typeName } from '../php/values.js';
import { isWritten, type Visit, variableName, walk } from '../php/walk.js';
import type { Site } from '../site.js';
import { Body, memberName, propertiesOf } from './body.js';
import { constraintFlaws, unknownPlugin, unknownService } from './constraints.js';
import { type Flaw, suspect } from './flaw.js';

/** The functions that plugins call most, and those of PHP's others that are one letter away from them. */
const FUNCTIONS = `empty isset unset count is_array is_string is_numeric in_array array_keys array_values array_map
  array_filter array_merge array_slice array_splice array_unique array_key_exists implode explode str_contains
  str_starts_with str_replace str_ireplace strtolower json_encode json_decode preg_match`.split(/\s+/);

export function undefinedMembers(method: Method, owner: PhpClass, site: Site): Flaw[] {
  const body = new Body(method, owner, site);
  return body.visits.flatMap((visit) => {
    const { node, parent, role } = visit;
    if (node.kind === 'call')
      return node.what.kind === 'name' ? checkFunction(node.what, owner) : checkCall(node, body);
    const isCalled = parent?.node.kind === 'call' && role === 'what';
    return node.kind === 'propertylookup' && !isCalled ? checkProperty(node, visit, body) : [];
  });
}

/** A word that PHP takes for a constant, and that is a slip for a keyword. */
export function undefinedConstants({ node, names }: PhpClass): Flaw[] {
  const attributes = new Set(
    (node.attrGroups ?? []).flatMap(({ attrs }) => attrs.flatMap((each) => walk(each))).map((visit) => visit.node),
  );
  return walk(node).flatMap((visit) => {
    const { node: word } = visit;
    if (word.kind !== 'name' && word.kind !== 'identifier') return [];
    const meant = keywordsAt(word, visit).find((keyword) => distance(keyword, word.name) === 1);
    if (!meant || names.constants.has(names.qualify(word.name))) return [];
    const span = names.span(word);
    const flaw = suspect(span, `There is no constant \`${word.name}\`.`, `Did you mean \`${meant}\`?`);
    return { ...flaw, reach: attributes.has(word) ? 'site' : 'some', echoes: [span] } as const;
  });
}

function keywordsAt(word: Name | Identifier, { parent, role = '' }: Visit): string[] {
  if (word.kind === 'identifier') {
    return parent?.node.kind === 'staticlookup' && parent.parent?.node.kind !== 'call' ? ['class'] : [];
  }
  if (['what', 'type', 'types'].includes(role)) return [];
  if (parent?.node.kind === 'expressionstatement') return ['break', 'continue', 'return'];
  return ['TRUE', 'FALSE', 'NULL', 'true', 'false', 'null'];
}

function checkFunction(node: Name, { names }: PhpClass): Flaw[] {
  const written = node.name.replace(/^\\/, '').toLowerCase();
  const meant = FUNCTIONS.includes(written) ? undefined : FUNCTIONS.find((name) => distance(name, written) === 1);
  return meant
    ? [suspect(names.span(node), `PHP has no function \`${written}()\`.`, `Did you mean \`${meant}\`?`)]
    : [];
}

function checkCall(call: Call, body: Body): Flaw[] {
  const { what } = call;
  const { library } = body.site;
  if (what.kind !== 'propertylookup' && what.kind !== 'staticlookup') return [];
  const [name, target] = [memberName(what), body.classOf(what.what)];
  const ids = checkId(call, what, target, body);
  if (!name || !target || ids.length > 0) return ids;
  const isExact = what.kind === 'staticlookup' || variableName(what.what) === 'this';
  const [declared] = library.declarations(target, name);
  if (declared) return isExact ? checkArguments(call, declared, body) : [];
  if (['__call', '__callStatic'].some((each) => library.declarations(target, each).length > 0)) return [];
  return absent(
    what,
    `method \`${name}()\``,
    target,
    isExact,
    library.ancestry(target).classes.flatMap(methodsOf),
    body,
  );
}

/** The calls that take the id of a service or a plugin. */
function checkId(
  { arguments: [first, second] }: Call,
  what: Lookup,
  target: PhpClass | undefined,
  { owner, site }: Body,
): Flaw[] {
  if (first?.kind !== 'string') return [];
  const [name, id, span] = [memberName(what), first.raw.slice(1, -1).replaceAll('\\\\', '\\'), owner.names.span(first)];
  const isContainer = name === 'get' && !second && target?.name.endsWith('\\ContainerInterface');
  const isGlobal = name === 'service' && what.what.kind === 'name' && /^\\?Drupal$/.test(what.what.name);
  if (isContainer || isGlobal) return unknownService(id, span, site);
  // Code may name what an optional module declares, so only a slip counts.
  const isSlip = ({ hint }: Flaw): boolean => hint !== undefined;
  if (name === 'getStorage') return unknownPlugin('entity type', id, span, 'some', site).filter(isSlip);
  if (name !== 'addConstraint') return [];
  const scope = { kind: 'constant', names: owner.names, self: owner } as const;
  const { value } = second?.kind === 'array' ? site.evaluator.evaluate(second, scope) : { value: null };
  return constraintFlaws(id, { value }, span, 'some', site).filter(isSlip);
}

/** Only literals are judged, as in `ExecutableResult::success('Done.')`. */
function checkArguments(call: Call, { method, owner: declarer }: Declared, { owner, site }: Body): Flaw[] {
  const { names } = owner;
  const label = `\`${method.name.name}()\``;
  if (call.arguments.some(({ kind }) => kind === 'namedargument' || kind.startsWith('variadic'))) return [];
  return method.arguments.flatMap((parameter, index) => {
    const [node, type] = [call.arguments[index], declaredType(parameter, declarer)];
    if (!node) {
      const isNeeded = index === call.arguments.length && !parameter.value && !parameter.variadic;
      return isNeeded ? suspect(names.span(call.what), `${label} needs \`$${parameter.name.name}\`.`, 'Pass it.') : [];
    }
    if (!type || (node.kind !== 'string' && node.kind !== 'array')) return [];
    const value = node.kind === 'string' ? '' : new PhpArray();
    if (accepts(type, { value }, names.isStrict, site.library.extends) !== false) return [];
    const message = `${label} takes a \`${formatType(type)}\` here, but this is ${typeName(value)}.`;
    const hint = type.includes(MARKUP) ? "Pass `new TranslatableMarkup('…')`." : 'Pass a value of that type.';
    return suspect(names.span(node), message, hint);
  });
}

function checkProperty(node: Lookup, visit: Visit, body: Body): Flaw[] {
  const { owner, site } = body;
  const name = memberName(node);
  if (!name || body.classOf(node.what) !== owner || site.library.declarations(owner, '__get').length > 0) return [];
  const { classes } = site.library.ancestry(owner);
  const properties = classes.flatMap(propertiesOf);
  const declared = properties.find((property) => property.name.name === name);
  const assignment = new RegExp(`->\\s*(${name}\\b|\\{?\\$\\w+\\}?)\\s*(\\[.*\\]\\s*)?(\\?\\?)?=(?!=)`);
  const isSet = (): boolean =>
    classes.some(
      (each) =>
        !isOutline(each) && !FRAMEWORK.test(each.name) && assignment.test(site.workspace.read(each.span.file) ?? ''),
    );
  if (!declared) return absent(node, `property \`$${name}\``, owner, !isWritten(visit) && !isSet(), properties, body);
  const needsValue = declared.kind === 'property' && declared.type && !declared.value && !declared.hooks?.length;
  const isUsed = visit.parent?.node.kind === 'propertylookup' && visit.role === 'what';
  const isOwn =
    owner.isConcrete &&
    propertiesOf(owner).includes(declared) &&
    properties.filter((each) => each.name.name === name).length === 1;
  if (!needsValue || !isUsed || !isOwn || isSet()) return [];
  return [suspect(owner.names.span(declared.name), `\`$${name}\` is never given a value.`, 'Set it in `create()`.')];
}

/** An object may be of a subclass, which may have more members. Then only a slip for a declared one is reported. */
function absent(
  node: Lookup,
  label: string,
  target: PhpClass,
  isExact: boolean,
  members: readonly { name: Identifier }[],
  { owner, site }: Body,
): Flaw[] {
  const written = memberName(node) ?? '';
  const names = members.map(({ name }) => name.name);
  // `setName` is no slip for `getName`.
  const isSlip = (name: string): boolean => name[0] === written[0] && distance(name, written) === 1;
  const isOpen = target.node.kind === 'enum' || (target === owner && !target.isConcrete);
  const isCertain = isExact && !isOpen && site.library.ancestry(target).isWhole;
  const hint = didYouMean(written, isCertain ? names : names.filter(isSlip));
  return hint || isCertain
    ? [suspect(owner.names.span(node.offset), `\`${shortName(target.name)}\` has no ${label}.`, hint)]
    : [];
}
