// Finds the calls that register tools, resources and prompts. The checker says whose method is called, where the SDK is installed and the
// receiver has a type. Otherwise the call's name and shape decide, in a project that uses that SDK.
import type { Kind } from '../../../model/definition.js';
import ts from '../compiler.js';
import type { Advertiser } from '../sandbox/protocol.js';
import { declarationOf, keyOf } from '../slice/scopes.js';
import { forEachDescendant, isConstant, isForeign, unwrap } from '../syntax.js';
import { PACKAGES, type Sdk, type ServerPrograms, sdksIn } from './packages.js';

/** What each method registers, the SDKs that have it, the likelier first, and the fewest arguments that it takes. */
const METHODS = {
  tool: { kind: 'tool', sdks: ['v1'], least: 2 },
  registerTool: { kind: 'tool', sdks: ['v1', 'v2'], least: 3 },
  registerToolTask: { kind: 'tool', sdks: ['v1', 'v2'], least: 3 },
  registerAppTool: { kind: 'tool', sdks: ['v1', 'v2'], least: 4 },
  addTool: { kind: 'tool', sdks: ['fastmcp'], least: 1 },
  addTools: { kind: 'tool', sdks: ['fastmcp'], least: 1 },
  resource: { kind: 'resource', sdks: ['v1'], least: 3 },
  registerResource: { kind: 'resource', sdks: ['v1', 'v2'], least: 4 },
  registerAppResource: { kind: 'resource', sdks: ['v1', 'v2'], least: 5 },
  addResource: { kind: 'resource', sdks: ['fastmcp'], least: 1 },
  addResources: { kind: 'resource', sdks: ['fastmcp'], least: 1 },
  addResourceTemplate: { kind: 'resource', sdks: ['fastmcp'], least: 1 },
  addResourceTemplates: { kind: 'resource', sdks: ['fastmcp'], least: 1 },
  prompt: { kind: 'prompt', sdks: ['v1'], least: 2 },
  registerPrompt: { kind: 'prompt', sdks: ['v1', 'v2'], least: 3 },
  addPrompt: { kind: 'prompt', sdks: ['fastmcp'], least: 1 },
  addPrompts: { kind: 'prompt', sdks: ['fastmcp'], least: 1 },
  setRequestHandler: { kind: 'tool', sdks: ['v1', 'v2'], least: 2 },
} satisfies Record<string, { kind: Kind; sdks: Sdk[]; least: number }>;

/** The requests whose handlers give a list, each with the key of that list in the result. */
const LISTS = [
  { kind: 'tool', key: 'tools', request: /\bListToolsRequestSchema$|^.tools\/list.$/ },
  { kind: 'resource', key: 'resources', request: /\bListResourcesRequestSchema$|^.resources\/list.$/ },
  {
    kind: 'resource',
    key: 'resourceTemplates',
    request: /\bListResourceTemplatesRequestSchema$|^.resources\/templates\/list.$/,
  },
  { kind: 'prompt', key: 'prompts', request: /\bListPromptsRequestSchema$|^.prompts\/list.$/ },
] as const;

type Method = keyof typeof METHODS;

type MethodName = ts.MemberName | ts.StringLiteralLike;

export interface Site {
  readonly call: ts.CallExpression;
  readonly method: Method;
  readonly kind: Kind;
  /** For a handler that gives a list, the key of that list in its result. */
  readonly listKey?: string;
  readonly advertiser: Advertiser;
}

export interface Server {
  readonly checker: ts.TypeChecker;
  readonly programs: ServerPrograms;
  /** The SDKs that any of its files imports. */
  readonly sdks: readonly Sdk[];
}

export function findSites(file: ts.SourceFile, server: Server): Site[] {
  const sites: Site[] = [];
  forEachDescendant(file, (node) => {
    const site = ts.isCallExpression(node) && siteOf(node, server);
    if (site && !isForwarded(site)) sites.push(site);
  });
  return sites.sort((left, right) => left.call.end - right.call.end);
}

function siteOf(call: ts.CallExpression, server: Server): Site | undefined {
  const name = methodName(call.expression);
  if (!name || !Object.hasOwn(METHODS, name.text)) return undefined;
  const method = name.text as Method;
  const { kind, sdks, least } = METHODS[method];
  if (call.arguments.length < least && !call.arguments.some(ts.isSpreadElement)) return undefined;
  const isList = method === 'setRequestHandler';
  const list = isList ? LISTS.find(({ request }) => request.test(call.arguments[0]?.getText() ?? '')) : undefined;
  if (isList && !list) return undefined;
  // Many libraries have a `prompt` or a `resource`, and where nothing is installed only the shape tells them apart.
  if ((method === 'prompt' || method === 'resource') && !mayBeNameAndHandler(call.arguments)) return undefined;
  const sdk = sdkOf(name, sdks, server);
  if (!sdk) return undefined;
  return {
    call,
    method,
    kind: list?.kind ?? kind,
    listKey: list?.key,
    advertiser: isList ? { dialect: 'json' } : server.programs.advertiser(sdk, call.getSourceFile().fileName),
  };
}

function mayBeNameAndHandler(given: readonly ts.Expression[]): boolean {
  const first = unwrap(given[0] as ts.Expression);
  const last = unwrap(given.at(-1) as ts.Expression);
  const isData = (node: ts.Node): boolean => ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node);
  return !isData(first) && !isData(last) && !ts.isLiteralExpression(last);
}

/** The name in `server.tool` or `server['tool']`, also by way of `const add = server.tool.bind(server)`. */
function methodName(expression: ts.Expression): MethodName | undefined {
  const callee = unwrap(expression);
  if (ts.isPropertyAccessExpression(callee)) return callee.name;
  if (ts.isElementAccessExpression(callee) && ts.isStringLiteralLike(callee.argumentExpression))
    return callee.argumentExpression;
  const declaration = ts.isIdentifier(callee) ? declarationOf(callee) : undefined;
  if (declaration && ts.isImportSpecifier(declaration)) {
    const isFromApps = keyOf(declaration.parent.parent.parent.moduleSpecifier)?.includes('/ext-apps');
    return isFromApps ? ((declaration.propertyName ?? declaration.name) as ts.Identifier) : undefined;
  }
  const value = declaration && isConstant(declaration) && declaration.initializer && unwrap(declaration.initializer);
  const bind = value && ts.isCallExpression(value) ? value.expression : undefined;
  const bound = bind && ts.isPropertyAccessExpression(bind) && bind.name.text === 'bind' && unwrap(bind.expression);
  return bound && ts.isPropertyAccessExpression(bound) ? bound.name : undefined;
}

function sdkOf(name: MethodName, candidates: readonly Sdk[], { checker, programs, sdks }: Server): Sdk | undefined {
  const declarations = checker.getSymbolAtLocation(name)?.declarations ?? [];
  const declares = (sdk: Sdk): boolean =>
    declarations.some((each) => each.getSourceFile().fileName.includes(`/node_modules/${PACKAGES[sdk]}/`));
  const certain = candidates.find(declares);
  // Another package's method is none of ours. The project's own is followed from the SDK's call inside it.
  if (certain || declarations.some((each) => isForeign(each) || hasCode(each))) return certain;
  const file = name.getSourceFile();
  const evidence = [sdksIn(file.text), programs.sdksOf(file.fileName), sdks];
  return evidence.flatMap((named) => candidates.filter((sdk) => named.includes(sdk)))[0];
}

function hasCode(declaration: ts.Node): boolean {
  const { body, initializer } = declaration as { body?: ts.Node; initializer?: ts.Expression };
  return body !== undefined || (initializer !== undefined && ts.isFunctionLike(unwrap(initializer)));
}

/** Whether the call is in a function that takes the place of the SDK's method, whose callers are sites themselves. */
function isForwarded({ call, method }: Site): boolean {
  const standsIn = (node: ts.Node): boolean => {
    const { parent } = node;
    if (ts.isBinaryExpression(parent) && parent.operatorToken.kind === ts.SyntaxKind.EqualsToken)
      return parent.right === node && methodName(parent.left)?.text === method;
    // An object that is passed for a server, where the callee sees only the SDK's type.
    const isMember = ts.isObjectLiteralExpression(parent) && keyOf((node as ts.ObjectLiteralElement).name) === method;
    return (
      isMember &&
      !(ts.isVariableDeclaration(parent.parent) && !parent.parent.type) &&
      !ts.isReturnStatement(parent.parent)
    );
  };
  return ts.findAncestor(call, (node) => !ts.isSourceFile(node) && standsIn(node)) !== undefined;
}
