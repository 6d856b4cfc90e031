import type { Step } from '../../call/chain.js';
import type { Feature } from '../../core/feature.js';
import { lazy } from '../../shared/lazy.js';
import { isTracing } from '../../shared/tracing.js';
import { isTool } from '../tools/entry.js';

const load = lazy(() => import('./traced.js'));

const step = (stage: 'log' | 'provider'): Step => ({
  stage,
  run: (call, next) => (isTracing() ? load().then(({ STEPS }) => STEPS[stage](call as never, next)) : next()),
});

/** OpenTelemetry spans, in a process that has registered an SDK. It must be listed before the providers. */
export const tracingFeature: Feature = {
  steps: [step('log'), { ...step('provider'), isFor: (entry) => isTool(entry) && entry.provider.kind !== 'handler' }],
  aroundMcp: (message, answer) => (isTracing() ? load().then(({ traceMcp }) => traceMcp(message, answer)) : answer()),
};
