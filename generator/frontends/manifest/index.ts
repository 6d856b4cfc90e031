import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { Finding, Report } from '../../diagnostics/finding.js';
import { nearest } from '../../diagnostics/suggest.js';
import { describeValue } from '../../diagnostics/wording.js';
import { createDefinition, type Definition, isDisabled, type Kind } from '../../model/definition.js';
import type { Fix } from '../../model/edits.js';
import { locate, placeOf, type Span, setMember } from '../../model/places.js';
import { mapAt } from '../../schema/accessors.js';
import { loadSchema, mismatches } from '../../schema/mismatches.js';
import { readDataFile } from '../../source/data-file.js';
import { manifestKind } from '../../source/discover.js';
import type { Found, FrontEnd, FrontEndContext, SourceFile } from '../frontend.js';
import { readArguments } from './arguments.js';
import { checkForCutText } from './cut-text.js';
import { readProvider } from './provider.js';

const OWN_KEYS = ['$schema', 'defaultConfiguration', 'handler', 'upstream', 'upstreamName', 'http', 'arguments'];

const KEYS: Readonly<Record<Kind, JsonObject>> = {
  tool: mapAt(loadSchema('manifest', '#/definitions/tool'), 'properties'),
  resource: mapAt(loadSchema('resource', '#/definitions/resource'), 'properties'),
  prompt: mapAt(loadSchema('prompt', '#/definitions/prompt'), 'properties'),
};

export class ManifestFrontEnd implements FrontEnd {
  readonly #known = new Map<string, { text: string | undefined; definitions: Definition[] }>();

  read(files: readonly SourceFile[], context: FrontEndContext, found: Found): Found {
    return { ...found, definitions: [...found.definitions, ...files.flatMap((file) => this.#readOnce(file, context))] };
  }

  #readOnce(file: SourceFile, context: FrontEndContext): Definition[] {
    const key = `${file.source.mount}:${file.path}`;
    const text = context.workspace.read(file.path);
    const known = this.#known.get(key);
    if (known && known.text === text) return known.definitions;
    const findings: Finding[] = [];
    const definitions = readManifest(file, { ...context, report: (finding) => findings.push(finding) });
    findings.forEach(context.report);
    if (findings.length === 0) this.#known.set(key, { text, definitions });
    return definitions;
  }
}

function readManifest(file: SourceFile, context: FrontEndContext): Definition[] {
  const { workspace, report } = context;
  const documents = readDataFile(workspace, file.path, report);
  if (!documents) return [];
  if (documents.length === 0) {
    const hint = 'Write a definition in it, or `[]` for none, or delete it.';
    const span = { file: file.path, start: 0, end: 0 };
    report({ code: 'definition-invalid', message: 'This manifest is empty.', hint, span });
  }
  checkForCutText(
    documents.map(({ value }) => value),
    workspace.read(file.path) ?? '',
    report,
  );
  const items = documents.flatMap(({ value, span }): { value: Json; span: Span }[] =>
    Array.isArray(value)
      ? value.map((item, index) => ({ value: item, span: placeOf(value, index)?.value ?? span }))
      : [{ value, span }],
  );
  return items.flatMap(({ value, span }) => {
    if (isObject(value)) return [readDefinition(value, span, file, context)];
    const message = `A definition must be an object, but this is ${describeValue(value)}.`;
    report({ code: 'definition-invalid', message, hint: 'Start it with `id:` and a space.', span });
    return [];
  });
}

function readDefinition(written: JsonObject, whole: Span, file: SourceFile, context: FrontEndContext): Definition {
  const span = placeOf(written, 'id')?.value ?? placeOf(written, Object.keys(written)[0] ?? '')?.key ?? whole;
  const kind = manifestKind(file.path);
  const allKeys = KEYS[kind];
  const fields: JsonObject = {};
  const reported = new Set<string>();
  for (const [key, value] of Object.entries(written)) {
    if (Object.hasOwn(allKeys, key) && !OWN_KEYS.includes(key)) setMember(fields, key, value, placeOf(written, key));
  }
  const configuration = written.defaultConfiguration;
  if (isObject(configuration)) {
    setMember(fields, 'configuration', configuration, placeOf(written, 'defaultConfiguration'));
    if (typeof configuration.enabled === 'boolean') {
      setMember(fields, 'enabled', configuration.enabled, placeOf(configuration, 'enabled'));
    }
  }
  const definition = { kind, form: 'manifest', span, fields, reported, mount: file.source.mount } as const;
  if (isDisabled(fields)) return createDefinition(definition);
  checkKeys(written, allKeys, span, reported, context.report);
  if (kind === 'prompt') readArguments(written, fields, reported, context.report);
  return createDefinition({ ...definition, ...readProvider(written, { ...context, kind, file, span, reported }) });
}

function checkKeys(written: JsonObject, allKeys: JsonObject, span: Span, reported: Set<string>, report: Report): void {
  // The other fields are common to every form, and are checked when they are lowered.
  const properties = Object.fromEntries(
    Object.entries(allKeys).map(([key, own]) => [key, OWN_KEYS.includes(key) ? own : {}]),
  );
  for (const { keys, ...mismatch } of mismatches(written, { additionalProperties: false, properties }, span)) {
    const key = String(keys[0]);
    const meant = nearest(key, Object.keys(allKeys)) ?? key;
    reported.add(meant === 'defaultConfiguration' ? 'enabled' : meant);
    if (key !== 'enabled') report({ code: 'definition-invalid', ...mismatch });
    else {
      report({
        code: locate(written, ['defaultConfiguration']) ? 'definition-invalid' : 'enabled-missing',
        message: 'In a manifest, `enabled` belongs under `defaultConfiguration`, not at the top level.',
        hint: `Write \`defaultConfiguration: { enabled: ${written.enabled !== false} }\`.`,
        span: mismatch.span,
        ...nestingFix(written),
      });
    }
  }
}

/** Moves `enabled` from the top into a new `defaultConfiguration`. */
function nestingFix(written: JsonObject): Fix | undefined {
  const { enabled } = written;
  const { key, value } = placeOf(written, 'enabled') ?? {};
  const isTaken = Object.keys(written).some((name) => nearest(name, ['defaultConfiguration']));
  if (typeof enabled !== 'boolean' || !key || !value || isTaken) return undefined;
  return {
    amendments: [
      { kind: 'key', span: key, from: 'enabled', to: 'defaultConfiguration' },
      { kind: 'value', span: value, from: enabled, to: { enabled } },
    ],
    isUnsafe: enabled,
  };
}
