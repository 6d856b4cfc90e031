import type { Call } from '../../call/call.js';
import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import type { CredentialSource } from '../../providers/credentials/lease.js';
import type { UpstreamPool } from '../../providers/upstream.js';
import { lazy, memoise } from '../../shared/lazy.js';
import type { Recipient } from '../../shared/recipient.js';
import type { Upstream } from '../../shared/registry.js';

const loadForwarding = lazy(() => import('../../core/forwarding.js'));

type Work<Result> = (pool: UpstreamPool, credentials?: CredentialSource, recipient?: Recipient) => Promise<Result>;

/** The gateway's one way to its upstreams, so that tools, resources and prompts share their sessions. */
export const upstreamsOf = memoise((core: Core) => {
  const env = { ...(core.options.env ?? process.env) };
  const keyring = lazy(async () => new (await import('../../providers/credentials/keyring.js')).Keyring(env));
  let upstreams: readonly Upstream[] = [];
  let pool: Promise<UpstreamPool> | undefined;
  const open = async (current: readonly Upstream[]): Promise<UpstreamPool> =>
    (await import('../../providers/upstream.js')).createUpstreamPool(current, {
      env,
      cwd: core.options.directory ?? process.cwd(),
      maxResponseBytes: core.limits.maxResponseBytes,
      log: core.log,
      onOwnLog: async (...logged) => (await import('../../core/upstream-logs.js')).publishLog(core, ...logged),
    });
  const close = async (closing: typeof pool): Promise<void> => (await closing)?.close();
  return {
    env,
    keyring,
    /** With a `call`, the upstream's questions and logs reach its caller, if the upstream has `forward`. */
    async use<Result>(view: View, name: string | undefined, work: Work<Result>, call?: Call): Promise<Result> {
      const current = upstreams;
      pool ??= open(current);
      const isSigned = view.catalog.credentialsOf || current.some(({ auth }) => auth);
      const calling = pool;
      const credentials = isSigned ? (await keyring()).forUpstream({ view }, name) : undefined;
      const send = async (recipient?: Recipient) => work(await calling, credentials, recipient);
      const forwards = call && current.some((each) => each.name === name && each.forward?.length);
      return forwards ? (await loadForwarding()).forwarding(core, call, send) : send();
    },
    replace(next: readonly Upstream[]): void {
      const retired = pool;
      if (retired && JSON.stringify(upstreams) !== JSON.stringify(next)) {
        pool = undefined;
        // Calls that are running may still use the previous registry's upstreams.
        void core.admission.drained().then(() => core.logFailure(close(retired)));
      }
      upstreams = next;
    },
    close: () => close(pool),
  };
});
