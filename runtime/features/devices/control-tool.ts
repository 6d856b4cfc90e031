import type { View } from '../../catalog/view.js';
import { type ControlTool, objectOf } from '../tools/control-tools.js';

export function operationsTool(
  isOffered: (view: View) => boolean,
  operate: (view: View, action: unknown, id?: string, cursor?: string) => Promise<object>,
): ControlTool {
  return {
    wireName: 'tb_device_operations',
    title: 'Device operations',
    description: 'Gets, lists or cancels the operations that calls to devices have left in the mailbox.',
    inputSchema: objectOf(
      {
        action: { type: 'string', enum: ['get', 'list', 'cancel'] },
        operationId: { type: 'string', description: 'For get and cancel.' },
        cursor: { type: 'string', description: 'For list: the nextCursor of the page before.' },
      },
      'action',
    ),
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
    isOffered,
    // As on plain HTTP, an operation is within reach of its owner and of `admin`, whatever they may call today.
    answersUnlisted: async (view) => ((await operate(view, 'list')) as { operations: unknown[] }).operations.length > 0,
    answer: ({ action, operationId, cursor }, view) =>
      operate(view, action, operationId as string | undefined, cursor as string | undefined),
  };
}
