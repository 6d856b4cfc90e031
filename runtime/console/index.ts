import type { Step } from '../call/chain.js';
import type { Core } from '../core/core.js';
import type { Feature } from '../core/feature.js';
import { UNCONFIRMED } from '../shared/contract.js';
import { GatewayError } from '../shared/errors.js';
import { valueAt } from '../shared/json.js';

const load = () => import('./reply.js');

/** The page reads a tool just before it calls it, but a build or another replica may have a newer definition. */
const confirmationStep: Step = {
  stage: 'limits',
  isFor: (entry) => valueAt(entry, ['annotations', 'destructiveHint']) === true,
  run(call, next) {
    if (valueAt(call.request.meta, [UNCONFIRMED]) !== true) return next();
    throw new GatewayError('conflict', 'The tool is now marked as destructive. Call it again, and confirm the call.');
  },
};

export function consoleFeature({ options }: Core): Feature {
  return {
    steps: [confirmationStep],
    routes: [
      { method: 'GET', pattern: /^~ui$/, for: 'anyone', serve: async () => (await load()).CONSOLE_REPLY },
      { method: 'GET', pattern: /^~ui\/sandbox$/, for: 'anyone', serve: async () => (await load()).SANDBOX_REPLY },
      {
        method: 'GET',
        pattern: /^(mcp)?$/,
        isCatchAll: true,
        for: 'anyone',
        serve: async (request) => (await load()).point(request, options.base),
      },
    ],
    // Diagnostics quote the sources, whatever a caller's scopes are.
    describe: (_readable, caller) =>
      options.localAccount || caller.isOperator ? { build: options.lastBuild?.() } : {},
  };
}
