import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import { nearest } from '../../diagnostics/suggest.js';
import { describeValue } from '../../diagnostics/wording.js';
import { isDisabled } from '../../model/definition.js';
import { locate, placeOf, type Span, setMember } from '../../model/places.js';
import { loadShape, mismatches, type Shape } from '../../schema/mismatches.js';
import { readDataFile } from '../../source/data-file.js';
import type { FrontEndContext, ManifestEntry, SourceFile } from '../frontend.js';
import { checkForCutText } from './cut-text.js';
import { readProvider } from './provider.js';

const allKeys = loadShape('manifest', '#/definitions/tool').properties ?? {};
const OWN_KEYS = ['$schema', 'defaultConfiguration', 'handler', 'upstream', 'upstreamName', 'http'];
// The other fields are common to every form, and are checked when they are lowered.
const shape: Shape = {
  additionalProperties: false,
  properties: Object.fromEntries(Object.entries(allKeys).map(([key, own]) => [key, OWN_KEYS.includes(key) ? own : {}])),
};

export function readManifest(file: SourceFile, context: FrontEndContext): ManifestEntry[] {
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
    if (isObject(value)) return [readEntry(value, span, file, context)];
    const message = `A definition must be an object, but this is ${describeValue(value)}.`;
    report({ code: 'definition-invalid', message, hint: 'Start it with `id:` and a space.', span });
    return [];
  });
}

function readEntry(written: JsonObject, whole: Span, file: SourceFile, context: FrontEndContext): ManifestEntry {
  const span = placeOf(written, 'id')?.value ?? placeOf(written, Object.keys(written)[0] ?? '')?.key ?? whole;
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
  const definition = { form: 'manifest', span, fields, reported, mount: file.source.mount } as const;
  if (isDisabled(fields)) return { definition };
  checkKeys(written, span, reported, context.report);
  const { handler, ...provider } = readProvider(written, { ...context, file, span, reported });
  return { definition: { ...definition, ...provider }, handler };
}

function checkKeys(written: JsonObject, span: Span, reported: Set<string>, report: Report): void {
  for (const { keys, ...mismatch } of mismatches(written, shape, span)) {
    const key = String(keys[0]);
    const meant = nearest(key, Object.keys(allKeys)) ?? key;
    reported.add(meant === 'defaultConfiguration' ? 'enabled' : meant);
    if (key !== 'enabled') report({ code: 'definition-invalid', ...mismatch });
    else {
      report({
        code: locate(written, ['defaultConfiguration']) ? 'definition-invalid' : 'enabled-missing',
        message: 'A manifest states `enabled` under `defaultConfiguration`, not at the top.',
        hint: `Write \`defaultConfiguration: { enabled: ${written.enabled !== false} }\`.`,
        span: mismatch.span,
      });
    }
  }
}
