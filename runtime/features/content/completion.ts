import type { Catalog } from '../../catalog/catalog.js';
import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { type McpCapability, RpcError } from '../../core/mcp.js';
import { GatewayError, shorten } from '../../shared/errors.js';
import { getOwn, isObject, type JsonObject, valueAt } from '../../shared/json.js';
import { memoise } from '../../shared/lazy.js';
import { INVALID_PARAMS } from '../../shared/protocol.js';
import type { CodeProvider, ResourceHandler } from '../../shared/registry-kinds.js';
import { validateFlatInput } from '../../validation/validate.js';
import { objectOf } from '../tools/control-tools.js';
import { callOnce, type Origin, refuse, throwAsRpcError } from './calls.js';
import { dataOf, loadCode, runCode } from './code.js';
import { contentIn } from './pages.js';
import type { ContentCall, ContentEntry, ContentResult } from './types.js';

/** The protocol's limit. */
const MAX_VALUES = 100;

const INPUT = objectOf(
  { argument: { type: 'string' }, value: { type: 'string', default: '' }, others: { type: 'object', default: {} } },
  'argument',
);

/** By the way that a client refers to each. */
const referencesIn = memoise(
  ({ entries }: Catalog) =>
    new Map(
      contentIn(entries).map((entry) => [
        `ref/${entry.kind} ${entry.kind === 'prompt' ? entry.wireName : entry.uri}`,
        entry,
      ]),
    ),
);

/** Undefined unless the caller sees what a completion's `ref` names. */
export async function referredTo(view: View, reference: unknown): Promise<ContentEntry | undefined> {
  const type = valueAt(reference, ['type']);
  const entry = referencesIn(view.catalog).get(
    `${type} ${valueAt(reference, [type === 'ref/prompt' ? 'name' : 'uri'])}`,
  );
  return entry && (await view.sees(entry, 'offered')) ? entry : undefined;
}

export function completionsCapability(core: Core): McpCapability {
  return {
    name: 'completions',
    methods: {
      'completion/complete': {
        async answer(view, { params, signal }) {
          const at = (...keys: string[]) => valueAt(params, keys);
          const isPrompt = at('ref', 'type') === 'ref/prompt';
          const name = String(at('ref', isPrompt ? 'name' : 'uri'));
          const entry = await referredTo(view, params.ref);
          const origin = { via: 'mcp', signal } as const;
          if (!entry) {
            const message = `Unknown ${isPrompt ? 'prompt' : 'resource template'}: ${shorten(name, 200)}`;
            return refuse(core, view, name, origin, new RpcError(INVALID_PARAMS, message));
          }
          const others = at('context', 'arguments') ?? {};
          const input = { argument: at('argument', 'name'), value: at('argument', 'value'), others };
          return { completion: await completionOf(core, view, entry, input, origin).catch(throwAsRpcError) };
        },
      },
    },
  };
}

export async function completionOf(
  core: Core,
  view: View,
  entry: Pick<ContentEntry, 'kind' | 'path'>,
  input: unknown,
  origin: Origin,
): Promise<{ values: string[]; total: number; hasMore: boolean }> {
  const { structuredContent } = await callOnce(core, view, entry, { ...origin, action: 'complete', arguments: input });
  const values = structuredContent?.values as string[];
  // An upstream may have more than it sent.
  const total = Math.max(values.length, Number(structuredContent?.total ?? 0));
  const hasMore = values.length > MAX_VALUES || structuredContent?.hasMore === true;
  return { values: values.slice(0, MAX_VALUES), total, hasMore };
}

/** The provider's step of a completion. */
export async function complete(core: Core, call: ContentCall): Promise<ContentResult> {
  const { entry } = call;
  const input = validateFlatInput(INPUT, call.input) as { argument: string; value: string; others: JsonObject };
  const argument = entry.arguments.find(({ name }) => name === input.argument);
  if (!argument) {
    const name = JSON.stringify(shorten(input.argument));
    throw new GatewayError('invalid_argument', `The ${entry.kind} has no argument ${name}.`);
  }
  const { provider } = entry;
  const isRemote = provider.kind === 'upstream' && !argument.choices;
  if (!isRemote && (provider.kind !== 'handler' || !provider.completes?.includes(argument.name))) {
    const prefix = input.value.toLowerCase();
    return completionResult((argument.choices ?? []).filter((choice) => choice.toLowerCase().startsWith(prefix)));
  }
  const others = entry.arguments.flatMap(({ name }) => {
    const value = getOwn(input.others, name);
    return typeof value === 'string' ? [[name, value]] : [];
  });
  if (isRemote) {
    const { completeFromUpstream } = await import('./upstream.js');
    return completeFromUpstream(core, call, { name: argument.name, value: input.value }, Object.fromEntries(others));
  }
  return runCode(call, async (_input, gateway) => {
    const handler = await loadCode(provider as CodeProvider<Pick<ResourceHandler, 'complete'>>);
    return completionResult(
      await handler.complete?.[argument.name]?.(input.value, Object.fromEntries(others), gateway),
    );
  });
}

export function completionResult(returned: unknown): ContentResult {
  const data = dataOf(returned);
  const values = isObject(data) ? data.values : data;
  if (!Array.isArray(values) || !values.every((value) => typeof value === 'string')) {
    throw new Error('A function in `complete` must return a list of strings.');
  }
  return { content: [], structuredContent: { values } };
}
