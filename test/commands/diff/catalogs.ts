const annotations = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true };

/** A catalog of one tool. */
export function catalogOf(fields = {}, top = {}) {
  const tool = { path: 'a', wireName: 'a', description: 'A.', inputSchema: { type: 'object', properties: {} } };
  return { format: 1, ...top, tools: [{ ...tool, annotations, delivery: 'realtime', permissions: [], ...fields }] };
}
