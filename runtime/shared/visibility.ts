import { type Json, valueAt } from './json.js';

/** Who is meant to call a tool, by MCP Apps. Hosts enforce it, so it is not access control. */
export function audienceOf(meta: unknown): Json[] {
  const audience = valueAt(meta, ['ui', 'visibility']);
  return Array.isArray(audience) ? audience : ['model', 'app'];
}
