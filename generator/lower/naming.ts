import { idProblem, repairId } from '../config/ids.js';
import { changeValue, unsafe } from '../diagnostics/fixes.js';
import { quoted } from '../diagnostics/wording.js';
import { fieldSpan, wireNameSpan } from '../model/entry.js';
import { encodeWireName, isReserved, pathOf, RESERVED_PREFIX, WIRE_NAME } from '../model/names.js';
import type { Variant } from './variant.js';

export function checkId(variant: Variant): boolean {
  const { id } = variant.values;
  if (id === undefined) return false;
  const problem = variant.derivative === '' ? 'has an empty derivative id' : idProblem(id);
  if (!problem) return true;
  const repaired = variant.derivative === undefined ? repairId(id) : '';
  variant.report({
    code: 'name-invalid',
    message: `The id ${quoted(id)} ${problem}.`,
    hint: repaired ? `Try \`${repaired}\`.` : undefined,
    span: fieldSpan(variant, 'id'),
    // The path decides which keys reach the tool.
    ...unsafe(changeValue(fieldSpan(variant, 'id'), id, repaired || undefined)),
  });
  return false;
}

export function nameEntry(variant: Variant, hasValidId: boolean): { path: string; wireName: string } {
  const { definition, values, config, report } = variant;
  const path = pathOf(definition.mount, values.id ?? '');
  const encoded = encodeWireName(path, config);
  const wireName = values.wireName ?? encoded;
  const span = wireNameSpan(variant);
  if (values.wireName === undefined && !hasValidId) return { path, wireName };
  if (!WIRE_NAME.test(wireName) || wireName.length > config.maxWireNameLength) {
    const hint = `Use letters, digits, \`_\` or \`-\`, up to ${config.maxWireNameLength} in all.`;
    report({ code: 'name-invalid', message: `${quoted(wireName)} is not a valid wire name.`, hint, span });
    return { path, wireName: encoded };
  }
  // A server that is only checked shares no list with the gateway's own tools.
  const isApart = definition.form === 'sdk' && values.wireName !== undefined;
  if (!isApart && isReserved(wireName, config)) {
    const fault = config.controlTools ? `starts with \`${RESERVED_PREFIX}\`, which is` : 'is';
    const message = `The wire name \`${wireName}\` ${fault} reserved for the gateway's own tools.`;
    const hint = config.controlTools ? undefined : 'Change the id, or set `wireName`.';
    report({ code: 'name-reserved', message, hint, span });
  }
  return { path, wireName };
}
