import { resolve } from 'node:path';
import { isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { Config, Source } from '../../config/config.js';
import { type Finding, Refusal, type Report, unlessRefused } from '../../diagnostics/finding.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { createDefinition, type Definition } from '../../model/definition.js';
import { MAX_ENTRIES, NODE_BYTES } from '../../model/limits.js';
import { pathOf } from '../../model/names.js';
import { locate, placeOf, type Span } from '../../model/places.js';
import { listAt } from '../../schema/accessors.js';
import type { FrontEndContext } from '../frontend.js';
import { Document, Unsupported } from './document.js';
import { isNamedBy, listOperations, type Operation, selects } from './operations.js';
import { reservedParameters } from './parameters.js';
import { Schemas } from './schemas/schemas.js';
import { Servers } from './servers.js';
import { type ToolContext, toolOf } from './tool.js';

/** What one input schema may weigh. If all of them together are too heavy, the next limit is tried. */
const TOOL_BYTES = [200_000, 20_000, 2000];
const SOURCE_BYTES = 20_000_000;

/** `texts` receives every file that the result depends on. */
export function readOpenApiSource(source: Source, texts: Document['texts'], context: FrontEndContext): Definition[] {
  const { config, report } = context;
  const written = writtenSource(source, config);
  const span = placeOf(written, 'path')?.value;
  if (!source.include) {
    const hint =
      "List their ids or tags, as in `include: [issues/*, 'tag:search']`, or include every operation with `include: ['**']`.";
    report({ code: 'enabled-missing', message: 'This source does not say which operations become tools.', hint, span });
    return [];
  }
  if (source.permission === undefined) {
    const hint = 'Add `permission: its name` to the source, or write `permission: []` to allow every caller.';
    report({ code: 'access-unrestricted', message: 'The tools of this source need no permission.', hint, span });
  }
  return (
    unlessRefused(() => readDocument(new Document(source.path, texts, context), source, written, context), report) ?? []
  );
}

function writtenSource({ path, include }: Source, { root, written }: Config): JsonObject {
  const isSame = (it: JsonObject): boolean => resolve(root, String(it.path)) === path && it.include === include;
  return listAt(written, 'sources').filter(isObject).find(isSame) ?? {};
}

function readDocument(document: Document, source: Source, written: JsonObject, context: FrontEndContext): Definition[] {
  const { config, report } = context;
  const all = listOperations(document, (subject, why) => report(unsupported(subject, why)));
  const included = new Set(all.filter((operation) => isIncluded(operation, source, report)));
  if (included.size > MAX_ENTRIES) throw document.tooLarge();
  checkSelectors(all, source, written, report);
  checkSecurity(document, [...included], source, placeOf(written, 'path')?.value, report);
  const servers = new Servers(document, source);
  const sourceSpan = (placeOf(written, 'auth') ?? placeOf(written, 'path'))?.value;
  const shared = {
    config,
    source,
    sourceSpan,
    schemas: new Schemas(document),
    reserved: reservedParameters(document, source),
  };
  const leftOut = all.flatMap((it) => (included.has(it) ? [] : disabled(it)));
  for (const maxBytes of TOOL_BYTES) {
    const made = makeTools(included, servers, { ...shared, maxBytes });
    made?.findings.forEach(report);
    if (made) return [...made.definitions, ...leftOut];
  }
  throw document.tooLarge();
}

/** Undefined as soon as they are too heavy together. */
function makeTools(
  operations: Iterable<Operation>,
  servers: Servers,
  context: ToolContext,
): { definitions: Definition[]; findings: Finding[] } | undefined {
  const definitions: Definition[] = [];
  const findings: Finding[] = [];
  let total = 0;
  for (const operation of operations) {
    const { id, span } = operation;
    const entry = pathOf(context.source.mount, id);
    try {
      const address = servers.addressOf(operation);
      if (address === undefined) throw noAddress(servers, context.sourceSpan);
      const { definition, isCut } = context.schemas.document.readPart(() => toolOf(operation, address, context));
      total += weightOf(definition);
      if (total > SOURCE_BYTES) return undefined;
      definitions.push(definition);
      const message = `The input of ${quoted(id)} is too large to describe in full, so its deepest parts accept any value.`;
      if (isCut) findings.push({ code: 'operation-simplified', message, span, entry });
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      findings.push({ ...unsupported(quoted(id), error, span), entry });
      definitions.push(disabled(operation));
    }
  }
  return { definitions, findings };
}

/** Each schema inside it becomes code, which takes far more memory than its text. */
function weightOf({ fields, provider }: Definition): number {
  const text = JSON.stringify([fields, provider]);
  return text.length + NODE_BYTES * text.split('{"').length;
}

function isIncluded(operation: Operation, { include = [], exclude = [], mount }: Source, report: Report): boolean {
  const isFor = (selector: string): boolean => selects(selector, operation);
  if (!include.some(isFor) || exclude.some(isFor)) return false;
  const { id, written } = operation;
  if (written.deprecated !== true || include.some((selector) => isNamedBy(selector, operation))) return true;
  const message = `${quoted(id)} is deprecated, so it is left out.`;
  report({
    code: 'operation-deprecated',
    message,
    span: placeOf(written, 'deprecated')?.key,
    entry: pathOf(mount, id),
  });
  return false;
}

/** A misspelt `exclude` would serve what was meant to stay out. */
function checkSelectors(all: readonly Operation[], source: Source, written: JsonObject, report: Report): void {
  for (const list of ['include', 'exclude'] as const) {
    for (const [index, selector] of (source[list] ?? []).entries()) {
      if (all.some((operation) => selects(selector, operation))) continue;
      const known = all.flatMap((it) => [
        it.id,
        ...listAt(it.written, 'tags').flatMap((tag) => (typeof tag === 'string' ? `tag:${tag}` : [])),
      ]);
      report({
        code: 'operation-unmatched',
        message: `${quoted(selector)} in \`${list}\` matches no operation of the document.`,
        hint: didYouMean(selector, [...new Set(known)]),
        span: locate(written, [list, index])?.value,
      });
    }
  }
}

function checkSecurity(
  document: Document,
  included: Operation[],
  source: Source,
  span: Span | undefined,
  report: Report,
): void {
  if (source.headers || source.query || source.auth) return;
  const guarded = included.find(({ written }) => {
    const choices = document.inheritedList(written, 'security');
    return choices.length > 0 && choices.every((choice) => isObject(choice) && Object.keys(choice).length > 0);
  });
  if (!guarded) return;
  const message = `The document says that ${quoted(guarded.id)} needs credentials, but the source sends none.`;
  report({
    code: 'operation-unauthenticated',
    message,
    span,
    related: [{ message: 'the operation', span: guarded.span }],
  });
}

function noAddress({ first }: Servers, span: Span | undefined): Refusal {
  const message = first
    ? `The document's server, ${quoted(first)}, is not an absolute URL.`
    : 'The document names no server.';
  return new Refusal({ code: 'config-invalid', message, hint: 'Give the source a `baseUrl`.', span });
}

function unsupported(subject: string, { reason, span, hint }: Unsupported, fallback?: Span): Finding {
  return { code: 'operation-unsupported', message: `${subject} is left out: ${reason}.`, hint, span: span ?? fallback };
}

/** It only counts in the summary. */
function disabled({ id, span }: Operation): Definition {
  return createDefinition({ kind: 'tool', form: 'openapi', span, fields: { id, enabled: false }, reported: [] });
}
