import type { Call, CallOutcome } from '../../call/call.js';
import type { Step } from '../../call/chain.js';
import type { Entry } from '../../catalog/catalog.js';
import { lazy } from '../../shared/lazy.js';
import type { RegistryTool } from '../../shared/registry.js';
import type { ToolResult } from '../../shared/results.js';
import { audienceOf } from '../../shared/visibility.js';

export type ToolEntry = RegistryTool & Entry;

export type ToolStep = Step<ToolEntry, ToolResult>;

export function isTool(entry: Entry | undefined): entry is ToolEntry {
  return entry?.kind === 'tool';
}

export const loadHandlerProvider = lazy(() => import('../../providers/handler.js'));

export function toEntry(tool: RegistryTool): ToolEntry {
  const { provider } = tool;
  const isGuarded = provider.kind === 'handler' && provider.checksAccess === true;
  const loadGuard = isGuarded ? async () => (await loadHandlerProvider()).loadHandler(provider) : undefined;
  return { kind: 'tool', loadGuard, isAppOnly: !audienceOf(tool._meta).includes('model'), ...tool };
}

type Provider = RegistryTool['provider'];

/** The last step of a call, for the tools whose provider is of this kind. */
export function providerStep<Kind extends Provider['kind']>(
  kind: Kind,
  provide: (call: Call<ToolEntry>, provider: Extract<Provider, { kind: Kind }>) => Promise<CallOutcome<ToolResult>>,
): ToolStep {
  return {
    stage: 'provider',
    isFor: (entry) => isTool(entry) && entry.provider.kind === kind,
    run: (call) => provide(call, call.entry.provider as Extract<Provider, { kind: Kind }>),
  };
}
