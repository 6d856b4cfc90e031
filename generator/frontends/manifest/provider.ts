import { dirname, resolve } from 'node:path';
import type { JsonObject } from '../../../runtime/shared/json.js';
import type { HttpProvider } from '../../../runtime/shared/registry.js';
import { headerProblems, urlProblem } from '../../config/endpoint.js';
import { changeValue, unsafe } from '../../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../../diagnostics/suggest.js';
import { oneOf, quoted } from '../../diagnostics/wording.js';
import type { Definition, HandlerRequest, Kind } from '../../model/definition.js';
import { locate, type Span } from '../../model/places.js';
import type { FrontEndContext, SourceFile } from '../frontend.js';
import { readHttpPlan } from './http.js';

const PROVIDERS: Readonly<Record<Kind, readonly string[]>> = {
  tool: ['handler', 'upstream', 'http'],
  resource: ['file', 'handler', 'upstream'],
  prompt: ['template', 'messages', 'handler', 'upstream'],
};

interface ProviderContext extends FrontEndContext {
  readonly kind: Kind;
  readonly file: SourceFile;
  readonly span: Span;
  /** The keys whose values were of the wrong type. */
  readonly reported: ReadonlySet<string>;
}

type Provider = Pick<Definition, 'provider' | 'providerSpan' | 'handlerRequest'>;

export function readProvider(written: JsonObject, context: ProviderContext): Provider {
  const { span, reported, report } = context;
  const at = (side: 'key' | 'value', ...keys: string[]): Span => locate(written, keys)?.[side] ?? span;
  const providers = PROVIDERS[context.kind];
  const [kind, ...others] = Object.keys(written).filter((key) => providers.includes(key));
  if (providers.some((key) => reported.has(key))) return {};
  if (!kind) {
    const hint = context.kind === 'tool' ? undefined : 'Add one of them.';
    report({
      code: 'handler-missing',
      message: `This ${context.kind} has no ${oneOf(providers.map(quoted))}.`,
      hint,
      span,
    });
    return {};
  }
  for (const other of others) {
    report({
      code: 'definition-invalid',
      message: `A ${context.kind} must have exactly one provider, but this one has both \`${kind}\` and \`${other}\`.`,
      hint: 'Remove one of them.',
      span: at('key', other),
      related: [{ message: 'the other provider', span: at('key', kind) }],
    });
  }
  if (written.upstreamName !== undefined && written.upstream === undefined) {
    const hint = 'Remove it, or name the `upstream`.';
    report({
      code: 'definition-invalid',
      message: '`upstreamName` needs `upstream`.',
      hint,
      span: at('key', 'upstreamName'),
    });
  }
  if (kind === 'handler') return { handlerRequest: findHandler(written, at('value', 'handler'), context) };
  if (kind === 'upstream') {
    const remoteName = typeof written.upstreamName === 'string' ? written.upstreamName : undefined;
    return {
      provider: { kind, upstream: String(written.upstream), remoteName },
      providerSpan: at('value', 'upstream'),
    };
  }
  // The others are fields, which are lowered with the rest.
  if (kind !== 'http') return {};
  const { method, url, headers, auth } = written.http as unknown as HttpProvider;
  const providerSpan = at('value', 'http', 'url');
  const problem = urlProblem(url);
  if (problem) report({ code: 'definition-invalid', ...problem, span: providerSpan });
  for (const { header, message, hint } of headerProblems(headers)) {
    report({ code: 'definition-invalid', message, hint, span: at('key', 'http', 'headers', header) });
  }
  const plan = readHttpPlan(written.http as JsonObject, span, report);
  return problem
    ? {}
    : { provider: { kind: 'http', method, url, headers, ...(auth && { auth }), ...plan }, providerSpan };
}

function findHandler(written: JsonObject, span: Span, context: ProviderContext): HandlerRequest | undefined {
  const { file: manifest, workspace, report } = context;
  const [, path = '', exportName = 'default'] = /^(.*?)(?:#([^#/]*))?$/s.exec(String(written.handler)) ?? [];
  const beside = (file: string): string => resolve(dirname(file), path.replaceAll('\\', '/'));
  const named = beside(manifest.path);
  // As in an import, `door.js` and `door` may both stand for `door.ts`.
  const find = (stem: string): string | undefined =>
    [stem, stem.replace(/\.([cm]?)js$/, '.$1ts'), `${stem}.ts`].find(
      (candidate) => /\.[cm]?[jt]sx?$/.test(candidate) && workspace.kindOf(candidate) === 'file',
    );
  // A linked manifest was most likely written for the place where it really is.
  const file = find(named) ?? find(beside(workspace.realPath(manifest.path)));
  if (file) return { file, exportName, span, path };
  const siblings = workspace.list(dirname(named)).map(({ name }) => path.replace(/[^/]*$/, () => name));
  const scripts = siblings.filter((name) => /\.[cm]?[jt]s$/.test(name));
  const meant = onlyNearest(path, scripts);
  const handler = String(written.handler);
  report({
    code: 'handler-missing',
    message: `There is no TypeScript or JavaScript file ${quoted(path)}.`,
    hint: didYouMean(path, scripts) ?? 'Write `./FILE.ts#EXPORT`, relative to this manifest.',
    span,
    ...unsafe(changeValue(span, handler, meant && meant + handler.slice(path.length))),
  });
  return undefined;
}
