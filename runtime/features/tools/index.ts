import { Unanswered } from '../../call/call.js';
import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import type { Feature } from '../../core/feature.js';
import { type HttpBody, type HttpReply, type HttpRequest, jsonReply, parseBody, queryNumber } from '../../core/http.js';
import { GatewayError } from '../../shared/errors.js';
import { wellFormed } from '../../shared/json.js';
import { lazy } from '../../shared/lazy.js';
import { errorText, plainResult, type ToolResult } from '../../shared/results.js';
import { loadValidation } from '../../validation/index.js';
import type { OffersControlTools } from './control-tools.js';
import { takeDelivery } from './delivery.js';
import { isTool, loadHandlerProvider, type ToolStep, toEntry } from './entry.js';

const CANNOT_ASK = 'This tool needs to ask the user a question, which plain HTTP cannot do. Use MCP, or ~round.';

/** Tools as a kind of entry: how they are listed, called and checked. Who runs a tool is up to its provider's step. */
export function toolsFeature(core: Core, others: readonly OffersControlTools[]): Feature {
  return {
    entries: (registry) => registry.tools.map(toEntry),
    steps: [validationStep, mendingStep(), resultStep],
    routes: [
      {
        method: 'POST',
        pattern: /^([^~]*)$/,
        isCatchAll: true,
        for: 'callers',
        serve: (...asked) => callOverHttp(core, ...asked),
      },
    ],
    async mcp() {
      const controlTools = await Promise.all(others.map((feature) => feature.controlTools()));
      return (await import('./mcp.js')).toolsCapability(core, controlTools.flat());
    },
    help(entry) {
      if (!isTool(entry)) return undefined;
      const { title, inputSchema, outputSchema, annotations, icons, _meta, delivery } = entry;
      return { title, inputSchema, outputSchema, annotations, icons, _meta, delivery };
    },
    verify: async () => (await import('./verify.js')).validatorChecks(core.catalog.registry),
  };
}

const validationStep: ToolStep = {
  stage: 'validation',
  isFor: isTool,
  async run(call, next) {
    const { entry, view } = call;
    const { rest } = takeDelivery(entry, call.input, view.catalog.registry.deliveryKey);
    const { validateInput, validatorsOf } = await loadValidation();
    call.input = await validateInput(entry, rest);
    if (entry.provider.kind === 'handler' && (await validatorsOf(entry)).hasLibraryInput) {
      call.input = await (await loadHandlerProvider()).parseInTime(entry, entry.provider, call.input);
    }
    return next();
  },
};

/** A tool has run by the time that its result is seen. So what would end a model's conversation is mended, not refused. */
function mendingStep(): ToolStep {
  const loadImages = lazy(() => import('./mend-image.js'));
  return {
    stage: 'result',
    isFor: isTool,
    async run({ path, request, view }, next) {
      const outcome = await next();
      if ('questions' in outcome) return outcome;
      const onMended = (reason: string): void => view.log({ level: 'warn', event: 'result_mended', path, reason });
      let result = wellFormed(outcome.result);
      if (result !== outcome.result)
        onMended('A string held half of a surrogate pair, which was replaced with U+FFFD.');
      // Images are left alone for a program that calls over plain HTTP.
      if (request.via === 'mcp' && result.content.some(({ type }) => type === 'image')) {
        const { mendImage } = await loadImages();
        result = { ...result, content: result.content.map((block) => mendImage(block, path, onMended)) };
      }
      return result === outcome.result ? outcome : { ...outcome, result };
    },
  };
}

/** A device's results are checked when it reports them. */
const resultStep: ToolStep = {
  stage: 'result',
  isFor: (entry) => isTool(entry) && !!entry.outputSchema && entry.provider.kind !== 'device',
  async run({ entry }, next) {
    const outcome = await next();
    if ('result' in outcome && !outcome.result.isError)
      await (await loadValidation()).checkResult(entry, outcome.result);
    return outcome;
  },
};

async function callOverHttp(
  core: Core,
  request: HttpRequest,
  view: View,
  path: string,
  body: HttpBody,
): Promise<HttpReply> {
  const outcome = await core.chain.call<ToolResult>(view, 'tool', path, {
    via: 'http',
    arguments: parseBody(body),
    signal: request.signal,
    answers: CANNOT_ASK,
    ...request.round,
    idempotencyKey: request.header('idempotency-key'),
    ttlSeconds: queryNumber(request, 'ttlSeconds'),
  });
  if ('questions' in outcome) throw new Unanswered(outcome);
  if (outcome.result.isError) throw new GatewayError('tool_error', errorText(outcome.result));
  return jsonReply(plainResult(outcome.result), outcome.isQueued ? 202 : 200);
}
