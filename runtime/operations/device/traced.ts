import { inSpan, markFailed, SpanKind } from '../../shared/spans.js';
import type { Assignment, Outcome } from '../protocol.js';

/** Runs a command in a span under that of the call which queued it, however long ago that was. */
export function traceCommand(assignment: Assignment, run: () => Promise<Outcome>): Promise<Outcome> {
  const { path, operationId, requestId, trace } = assignment;
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'toolwright.path': path,
    'toolwright.operation.id': operationId,
    'toolwright.request.id': requestId,
  };
  const setup = { name: `execute_tool ${path}`, kind: SpanKind.CONSUMER, attributes };
  return inSpan({ ...setup, message: (field) => trace?.[field] }, async (span) => {
    const outcome = await run();
    span.setAttribute('toolwright.outcome', outcome.state);
    if ('code' in outcome) markFailed(span, outcome.code);
    return outcome;
  });
}
