// What `serve --metrics-port` adds. Every label's value comes from the registry, the store or a fixed list.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Call, CallOutcome } from '../call/call.js';
import { nameOfFailure, nameOfOutcome } from '../call/steps.js';
import type { Core } from '../core/core.js';
import type { Feature } from '../core/feature.js';
import { errorReply, type HttpHandler, type HttpReply } from '../core/http.js';
import { listDevices } from '../features/admin/devices.js';
import { isControlName } from '../features/tools/control-names.js';
import { asGatewayError, GatewayError } from '../shared/errors.js';
import { type Log, logToStderr } from '../shared/log.js';
import { requestIdFrom } from '../shared/request-id.js';
import { OriginGuard } from '../transports/origin-guard.js';
import { readinessOf } from '../transports/readiness.js';

/** Those of OpenTelemetry's conventions for MCP, and two below them, since most calls take under 10 ms. */
const BUCKETS = [0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];

export class Metrics {
  readonly #registry = new Registry();
  readonly #calls = new Counter(this.#named('calls_total', 'Calls that have ended.', 'path', 'via', 'outcome'));
  readonly #refusals = new Counter(
    this.#named(
      'requests_refused_total',
      'Requests whose credentials were refused or could not be checked.',
      'outcome',
    ),
  );
  readonly #durations = new Histogram({
    ...this.#named('call_duration_seconds', 'How long calls took.', 'path'),
    buckets: BUCKETS,
  });
  readonly #running = new Gauge(this.#named('calls_running', 'Calls that are running in this process.'));
  readonly #ready = new Gauge(this.#named('ready', '1 if /~ready says 200.'));
  readonly #online = new Gauge(this.#named('device_online', '1 if the device is polling.', 'device'));
  readonly #operations = new Gauge(this.#named('device_operations', 'Unfinished operations.', 'device', 'state'));
  readonly #waited = new Gauge(
    this.#named('device_oldest_queued_seconds', "The age of the device's oldest queued operation.", 'device'),
  );

  readonly feature: Feature = { steps: [{ stage: 'log', run: (call, next) => this.#measure(call, next) }] };

  /** A request that is refused never becomes a call, so it is counted by its log line. */
  readonly log: Log = (entry) => {
    if (entry.event === 'request_refused') this.#refusals.inc({ outcome: String(entry.outcome) });
    logToStderr(entry);
  };

  constructor() {
    collectDefaultMetrics({ register: this.#registry });
    // These are gauges with the name of a counter, which promtool refuses.
    for (const kind of ['handles', 'requests', 'resources'])
      this.#registry.removeSingleMetric(`nodejs_active_${kind}_total`);
  }

  handlerFor(core: Core): HttpHandler {
    const guard = new OriginGuard(core.options);
    let scraping: Promise<HttpReply> | undefined;
    return async (request) => {
      try {
        guard.check(request);
        if (request.path !== '/metrics') throw new GatewayError('not_found', 'The metrics are at /metrics.');
        // The port needs no key, so it holds no more of the store's connections than one scrape does.
        scraping ??= this.#scrape(core).finally(() => {
          scraping = undefined;
        });
        return await scraping;
      } catch (error) {
        return errorReply(asGatewayError(error), requestIdFrom());
      }
    };
  }

  #named<Label extends string>(name: string, help: string, ...labelNames: Label[]) {
    return { name: `toolwright_${name}`, help, labelNames, registers: [this.#registry] };
  }

  async #measure(call: Call, next: () => Promise<CallOutcome>): Promise<CallOutcome> {
    const path = call.view.catalog.byPath.has(call.path) || isControlName(call.path) ? call.path : '(unknown)';
    const stopTimer = this.#durations.startTimer({ path });
    const count = (outcome: string): void => this.#calls.inc({ path, via: call.request.via, outcome });
    this.#running.inc();
    try {
      const outcome = await next();
      count(nameOfOutcome(outcome));
      return outcome;
    } catch (error) {
      count(nameOfFailure(call, asGatewayError(error)));
      throw error;
    } finally {
      this.#running.dec();
      stopTimer();
    }
  }

  async #scrape(core: Core): Promise<HttpReply> {
    const readiness = await readinessOf(core);
    this.#ready.set(Number(readiness === 'ready'));
    // While the store is down, the devices' series are absent rather than stale, and the others still arrive.
    const devices = readiness === 'store_down' ? [] : await devicesOf(core);
    for (const gauge of [this.#online, this.#operations, this.#waited]) gauge.reset();
    for (const { id: device, online, queued, claimed, oldestQueuedAt } of devices) {
      this.#online.set({ device }, Number(online));
      this.#operations.set({ device, state: 'queued' }, queued);
      this.#operations.set({ device, state: 'claimed' }, claimed);
      this.#waited.set({ device }, oldestQueuedAt ? Math.max(0, Date.now() - Date.parse(oldestQueuedAt)) / 1000 : 0);
    }
    return {
      status: 200,
      headers: { 'content-type': this.#registry.contentType },
      body: await this.#registry.metrics(),
    };
  }
}

async function devicesOf({ store, catalog }: Core): Promise<Awaited<ReturnType<typeof listDevices>>['devices']> {
  const listed = store && (await listDevices({ store, view: { catalog } }).catch(() => undefined));
  return listed?.devices ?? [];
}
