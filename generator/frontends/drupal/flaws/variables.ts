// Names in a method's body that nothing gives a value.
import { distance } from 'fastest-levenshtein';
import { didYouMean } from '../../../diagnostics/suggest.js';
import { quoted } from '../../../diagnostics/wording.js';
import { methodsOf } from '../library.js';
import type { Expression, Method, SyntaxNode } from '../php/ast.js';
import type { PhpClass } from '../php/declarations.js';
import { PhpArray } from '../php/values.js';
import { isWritten, type Visit, variableName, walk } from '../php/walk.js';
import type { Plugin } from '../plugins.js';
import type { Site } from '../site.js';
import { correction, type Flaw, suspect } from './flaw.js';

const PREDEFINED = /^(_[A-Z]+|GLOBALS|http_response_header)$/;
/** PHP's functions that fill a variable which is passed to them. */
const FILLS =
  /^\\?(preg_|str_i?replace|parse_str|exec|system|passthru|similar_text|s?f?scanf|openssl_|curl_|proc_|p?fsock|stream_|headers_sent|is_callable|getimagesize|flock|mb_|pcntl_|xml_)/i;
/** The methods that are handed a call's arguments, each with the position of that parameter. */
const RECEIVERS = {
  native: new Map([['execute', 0]]),
  toolApi: new Map(Object.entries({ doexecute: 0, checkaccess: 0, refineinputdefinition: 2 })),
};

export function undefinedVariables(method: Method, { names }: PhpClass): Flaw[] {
  const visits = walk(method, ({ kind }) => kind !== 'class');
  if (visits.some(({ node }) => makesVariables(node))) return [];
  const uses = visits.filter(
    (visit) => variableName(visit.node) && !(visit.parent?.node.kind === 'staticlookup' && visit.role === 'offset'),
  );
  const nameOf = ({ node }: Visit): string => variableName(node) ?? '';
  const defined = new Set([
    ...(method.isStatic ? [] : ['this']),
    ...visits.flatMap(({ node }) => (node.kind === 'parameter' ? node.name.name : [])),
    ...uses.filter((visit) => isWritten(visit) && !isUpdated(visit)).map(nameOf),
  ]);
  const flaws: Flaw[] = [];
  for (const visit of uses) {
    const name = nameOf(visit);
    if (defined.has(name) || PREDEFINED.test(name)) continue;
    const hint = didYouMean(
      `$${name}`,
      [...defined].map((each) => `$${each}`),
    );
    defined.add(name);
    if (!hint && mayBeFilled(visit, uses.filter((other) => nameOf(other) === name).length)) continue;
    if (isFilledByPhp(visit)) continue;
    const message = `\`$${name}\` is never given a value in \`${method.name.name}()\`.`;
    flaws.push(suspect(names.span(visit.node), message, hint));
  }
  return flaws;
}

/** `$a .= 'b'` needs a value to add to. */
function isUpdated({ parent }: Visit): boolean {
  return parent?.node.kind === 'assign' && !['=', '??='].includes(parent.node.operator);
}

function makesVariables(node: SyntaxNode): boolean {
  if (node.kind === 'call') return node.what.kind === 'name' && /^\\?extract$/i.test(node.what.name);
  return node.kind === 'include' || node.kind === 'eval' || (node.kind === 'variable' && typeof node.name !== 'string');
}

function calleeOf({ parent, role }: Visit): Expression | undefined {
  if (parent?.node.kind === 'namedargument') return calleeOf(parent);
  return parent?.node.kind === 'call' && role === 'arguments' ? parent.node.what : undefined;
}

function isFilledByPhp(visit: Visit): boolean {
  const callee = calleeOf(visit);
  return callee?.kind === 'name' && FILLS.test(callee.name);
}

/** A method may take it by reference, in which case it is read afterwards. */
function mayBeFilled(first: Visit, count: number): boolean {
  const call = first.parent?.node;
  // What is filled is seldom the first argument.
  return count > 1 && calleeOf(first) !== undefined && !(call?.kind === 'call' && call.arguments[0] === first.node);
}

/** Keys that the plugin reads from its arguments, and that no caller is told to send. */
export function undeclaredArguments(plugin: Plugin, site: Site): Flaw[] {
  const declared = declaredArguments(plugin);
  if (!declared) return [];
  const { declaration, kind } = plugin;
  return methodsOf(declaration).flatMap((method) => {
    const parameter = method.arguments[RECEIVERS[kind].get(method.name.name.toLowerCase()) ?? -1]?.name.name;
    if (!parameter) return [];
    const uses = walk(method).filter(
      ({ node }) => variableName(node) === parameter || (node.kind === 'parameter' && node.name.name === parameter),
    );
    // Once it is changed or shadowed, it may hold anything.
    if (uses.some(isWritten) || uses.filter(({ node }) => node.kind === 'parameter').length > 1) return [];
    const reads = uses.flatMap(keysRead).map((node) => {
      return { node, key: site.evaluator.evaluate(node, { kind: 'method', names: declaration.names }).value };
    });
    return reads.flatMap(({ node, key }): Flaw[] => {
      if (typeof key !== 'string' || declared.includes(key)) return [];
      const span = declaration.names.span(node);
      // `field_name` is no slip for `field_value`.
      const slips = declared.filter((name) => distance(name, key) <= 2);
      const advice = correction(site, span, key, slips);
      const message = `This reads ${quoted(key)}, which \`${kind === 'native' ? 'inputSchema' : 'input_definitions'}\` does not declare.`;
      // In an access check, another key could admit other callers.
      const isGuard = /^checkAccess$/i.test(method.name.name);
      // Code that reads both `id` and `ids` may mean both.
      const edits = isGuard || reads.some((read) => slips.includes(String(read.key))) ? undefined : advice?.edits;
      return [{ code: 'argument-undeclared', message, hint: advice?.hint, edits, span, reach: 'some' }];
    });
  });
}

/** The literal keys in `$arguments['a']`, and in `['a' => $a] = $arguments`, with or without `+ $defaults`. */
function keysRead({ parent, role }: Visit): Expression[] {
  const node = parent?.node;
  if (parent && node?.kind === 'bin' && node.type === '+' && role === 'left') return keysRead(parent);
  const target = node?.kind === 'assign' ? (node.left as SyntaxNode) : undefined;
  const keys = target?.kind === 'list' ? target.items.map((item) => item.kind === 'entry' && item.key) : [];
  if (node?.kind === 'offsetlookup' && role === 'what') keys.push(node.offset);
  return keys.flatMap((key) => (key && key.kind === 'string' ? key : []));
}

/** Undefined where the tool may take others, or where they cannot all be known. */
function declaredArguments({ kind, args, written }: Plugin): string[] | undefined {
  if (written.rest || args.get('deriver')?.value) return undefined;
  let declared = args.get(kind === 'native' ? 'inputSchema' : 'input_definitions')?.value ?? new PhpArray();
  if (kind === 'native' && declared instanceof PhpArray && !declared.rest) {
    const { entries } = declared;
    const isOpen = [
      '$ref',
      'allOf',
      'anyOf',
      'oneOf',
      'if',
      'patternProperties',
      'additionalProperties',
      'dependentSchemas',
    ].some((keyword) => (entries.get(keyword)?.value ?? false) !== false);
    if (isOpen) return undefined;
    declared = entries.get('properties')?.value ?? new PhpArray();
  }
  return declared instanceof PhpArray && !declared.rest ? [...declared.entries.keys()].map(String) : undefined;
}
