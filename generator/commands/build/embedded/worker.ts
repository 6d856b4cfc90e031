// The default export of a Worker.
import { createGateway, type Gateway } from '../../../../runtime/gateway.js';
import { messageOf } from '../../../../runtime/shared/errors.js';
import type { Log } from '../../../../runtime/shared/log.js';
import type { Registry } from '../../../../runtime/shared/registry.js';
import { withOptionVariables } from './option-variables.js';

type Bindings = Readonly<Record<string, unknown>>;

interface WorkerContext {
  waitUntil(work: Promise<unknown>): void;
}

interface WorkerExport {
  fetch(request: Request, bindings: Bindings, context: WorkerContext): Promise<Response>;
}

const log: Log = (entry) => console[entry.level](JSON.stringify(entry));

export function run(_name: string, load: () => Promise<{ registry: Registry }>): WorkerExport {
  let starting: Promise<Gateway> | undefined;
  const answer = async (request: Request, bindings: Bindings): Promise<Response> => {
    starting ??= load().then(({ registry }) => start(registry, bindings));
    const gateway = await starting.catch((error) => {
      // Nobody restarts a Worker, so the next request tries again.
      starting = undefined;
      log({ level: 'error', event: 'start_failed', cause: messageOf(error) });
    });
    if (gateway) return gateway.fetch(request);
    const error = { code: 'unavailable', message: 'The server could not start. The cause is in the log.' };
    return Response.json({ error }, { status: 503 });
  };
  return {
    fetch(request, bindings, context) {
      const answered = answer(request, bindings);
      // Other requests may be waiting for work that this one began, such as the start or a fetch of the issuer's keys.
      context.waitUntil(answered);
      return answered;
    },
  };
}

async function start(registry: Registry, bindings: Bindings): Promise<Gateway> {
  const env: Record<string, string | undefined> = Object.fromEntries(
    Object.entries(bindings).flatMap(([name, value]) =>
      ['string', 'number', 'boolean'].includes(typeof value) ? [[name, String(value)]] : [],
    ),
  );
  // With no store and no local account, this throws unless the registry says how to know a caller.
  const gateway = createGateway({
    registry: withOptionVariables(registry),
    env,
    log,
    // The platform sends a Worker only the requests for its own host names.
    allowedHosts: ['*'],
    allowedOrigins: env.TOOLWRIGHT_ALLOWED_ORIGINS?.split(/[\s,]+/).filter(Boolean),
    signingKey: env.TOOLWRIGHT_SIGNING_KEY || undefined,
    limits: {
      // A notice could reach only the streams that happen to be in the same isolate.
      maxStreams: 0,
      // The platform drops a call whose client has left, and it would count against its caller for ever.
      maxConcurrentCalls: Number.MAX_SAFE_INTEGER,
    },
  });
  await gateway.ready();
  return gateway;
}
