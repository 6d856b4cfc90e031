// What a resource may say about its content.
import { type Json, type JsonObject, valueAt } from '../../runtime/shared/json.js';

// The official clients refuse a whole list that holds any other form of time.
const TIME = /^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;
export const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+( *;[ -~]*)?$/;

export function isTime(time: string): boolean {
  const day = time.slice(0, 10);
  return TIME.test(time) && !Number.isNaN(Date.parse(time)) && new Date(day).toISOString().startsWith(day);
}

/** Of what another server says about a resource, the parts that are well-formed. */
export function wellFormedDetails({ mimeType, size, annotations }: Partial<JsonObject>): {
  mimeType?: string;
  size?: number;
  annotations?: JsonObject;
} {
  return {
    mimeType: typeof mimeType === 'string' && MEDIA_TYPE.test(mimeType) ? mimeType : undefined,
    size: Number.isSafeInteger(size) && Number(size) >= 0 ? Number(size) : undefined,
    annotations: readAnnotations(annotations),
  };
}

function readAnnotations(given: Json | undefined): JsonObject | undefined {
  const [audience, priority, time] = ['audience', 'priority', 'lastModified'].map((key) => valueAt(given, [key]));
  const kept = {
    ...(Array.isArray(audience) && { audience: audience.filter((role) => role === 'user' || role === 'assistant') }),
    ...(typeof priority === 'number' && priority >= 0 && priority <= 1 && { priority }),
    ...(typeof time === 'string' && isTime(time) && { lastModified: time }),
  };
  return Object.keys(kept).length > 0 ? kept : undefined;
}
