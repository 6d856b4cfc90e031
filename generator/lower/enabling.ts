import type { Json, JsonObject } from '../../runtime/shared/json.js';
import { addMember, freeKey, renameKey, unsafe } from '../diagnostics/fixes.js';
import { onlyNearest } from '../diagnostics/suggest.js';
import type { Definition } from '../model/definition.js';
import type { Fix } from '../model/edits.js';
import { locate, placeOf } from '../model/places.js';

/** Words with which an author may have tried to say the opposite. */
const RIVAL_KEY = /abled?$|^(status|active|hidden)$/i;

/** The fix for a definition that does not state `enabled`. */
export function enablingFix({ form, fields, enabling }: Definition): Fix | undefined {
  const addAfterId = (key: string, value: Json): Fix | undefined => addMember(locate(fields, ['id']), 'id', key, value);
  if (form === 'defineTool') return unsafe(addAfterId('enabled', true));
  const configuration = (fields.configuration ?? {}) as JsonObject;
  const keys = Object.keys(configuration);
  const misspelt = keys.find((key) => freeKey(configuration, key, (name) => onlyNearest(name, ['enabled'])));
  if (misspelt !== undefined) {
    return unsafe(
      renameKey(placeOf(configuration, misspelt)?.key, misspelt, 'enabled'),
      configuration[misspelt] !== false,
    );
  }
  if (keys.some((key) => RIVAL_KEY.test(key))) return undefined;
  if (form !== 'manifest') return unsafe(enabling);
  const [first] = keys;
  if (first !== undefined) return unsafe(addMember(placeOf(configuration, first), first, 'enabled', true));
  const empty = placeOf(fields, 'configuration')?.value;
  if (!empty) return unsafe(addAfterId('defaultConfiguration', { enabled: true }));
  return { amendments: [{ kind: 'value', span: empty, from: {}, to: { enabled: true } }], isUnsafe: true };
}
