import type { JsonObject } from '../../runtime/shared/json.js';
import { quoted } from '../diagnostics/wording.js';
import { mergeMembers, placeOf } from '../model/places.js';
import type { NormaliseOptions } from './normalise.js';

/** MCP clients drop the whole server unless each root says `type: object`, and OpenAI wants `properties` too. */
export function withObjectRoot(schema: JsonObject, { role, span, report }: NormaliseOptions): JsonObject {
  if (schema.type !== undefined && String(schema.type) !== 'object') {
    const message = `The root of the ${role} schema has the type ${quoted(String(schema.type))}, not \`object\`.`;
    const place = placeOf(schema, 'type')?.value ?? span;
    // Forcing an output's type would fail every call, where an input's merely loosens it.
    if (role === 'output' && ![schema.type].flat().includes('object')) {
      const hint = 'A structured result is always an object. Put the value in one of its properties, such as `items`.';
      report({ code: 'schema-invalid', message, hint, span: place });
    } else {
      report({ code: 'schema-root-type', message, span: place });
    }
  }
  const root = Object.assign(mergeMembers({ type: 'object' }, schema), { type: 'object' });
  if (role === 'input') root.properties ??= {};
  return root;
}
