import { isDisabled } from '../../model/definition.js';
import { checkResultShape } from './ambiguous-result.js';
import {
  functionOf,
  handlerNode,
  handlerSignature,
  mayBeFunction,
  readDefinedObject,
  reportMissingHandler,
} from './defined-object.js';
import type { Origin, Value } from './evaluate/values.js';
import { type Reader, unwrittenSchemas } from './fields.js';
import { checkDeviceContext } from './host/device-context.js';
import { type Draft, deriveSchemas } from './signature.js';

export interface ReadTool {
  readonly draft: Draft;
  readonly checksAccess: boolean;
}

/** `given` is the value of `defineTool`'s argument. */
export function readDefineTool(given: Value, origin: Origin, reader: Reader): ReadTool | undefined {
  const { checker, report } = reader;
  const defined = readDefinedObject(given, origin, ['execute'], reader);
  if (!defined) return undefined;
  const { members, draft, checksAccess, span } = defined;
  const tool = { draft, checksAccess };
  if (isDisabled(draft.fields)) return tool;
  if (!mayBeFunction(members.execute)) {
    reportMissingHandler(defined, 'tool', reader);
    return tool;
  }
  const member = handlerNode(defined, 'execute', reader);
  const handler = member && functionOf(checker, member);
  checkResultShape(handler, draft.fields, span, reader);
  checkDeviceContext(handler, draft.fields, reader);
  const wanted = unwrittenSchemas(draft);
  const signature = wanted.length > 0 && handlerSignature(defined, 'tool', wanted.includes('inputSchema'), reader);
  if (signature) deriveSchemas(draft, { checker, signature, wanted, span, report });
  return tool;
}
