import { setMaxListeners } from 'node:events';
import { messageOf } from '../../shared/errors.js';
import type { Log } from '../../shared/log.js';
import type { DeviceCommand, DeviceRegistry } from '../../shared/registry.js';
import { timerDelay } from '../../shared/timers.js';
import { isTracing } from '../../shared/tracing.js';
import type { Assignment, Outcome } from '../protocol.js';
import { backOff } from './backoff.js';
import { execute, Interruption } from './execute.js';
import { type GatewayLink, Refusal } from './gateway-link.js';
import type { Journal } from './journal.js';

interface JobsOptions {
  readonly device: DeviceRegistry;
  readonly journal: Journal;
  readonly link: GatewayLink;
  readonly log: Log;
  /** The journal cannot be written, or the gateway refuses the key. */
  readonly onFatal: (error: unknown) => void;
}

interface Job {
  readonly id: string;
  readonly token: string;
  readonly controller: AbortController;
  isCancelled: boolean;
  /** Unknown for a job that an earlier process left in the journal. */
  requestId?: string;
}

const CRASHED: Outcome = {
  state: 'result_unknown',
  message: 'The device stopped while the command was running. It will not run it again.',
};

/** Each claim from its arrival, through the journal and the handler, to the gateway's acknowledgement of its report. */
export class Jobs {
  readonly #commands: Map<string, DeviceCommand>;
  /** A claim leaves only once the gateway has acknowledged a report, after which it cannot be assigned again. */
  readonly #held = new Map<string, Job>();
  readonly #active = new Map<Job, Promise<void>>();
  readonly #retrying = new AbortController();
  readonly #requests = new AbortController();

  constructor(private readonly options: JobsOptions) {
    this.#commands = new Map(options.device.commands.map((command) => [command.path, command]));
    setMaxListeners(0, this.#retrying.signal, this.#requests.signal);
    for (const { id, token, outcome } of options.journal.unreported()) {
      this.#track(id, token, (job) => this.#conclude(job, outcome ?? CRASHED));
    }
  }

  get isIdle(): boolean {
    return this.#active.size === 0;
  }

  holding(): { holding: string[]; cancelling: string[] } {
    const held = [...this.#held.values()];
    return {
      holding: held.map((job) => job.id),
      cancelling: held.filter((job) => job.isCancelled).map((job) => job.id),
    };
  }

  /** `elapsedMs` gives the time since the poll that brought the assignment was sent. */
  start(assignment: Assignment, elapsedMs: () => number): void {
    const { operationId, path, requestId } = assignment;
    const { journal, log } = this.options;
    if (this.#held.has(operationId)) return;
    this.#track(operationId, journal.token, async (job) => {
      job.requestId = requestId;
      const startedAt = performance.now();
      const outcome = assignment.refusal ?? (await this.#run(job, assignment, elapsedMs));
      await journal.recordOutcome(operationId, outcome);
      const durationMs = Math.round(performance.now() - startedAt);
      log({ level: 'info', event: 'operation', requestId, operationId, path, state: outcome.state, durationMs });
      await this.#conclude(job, outcome);
    });
  }

  cancel(id: string): void {
    const job = this.#held.get(id);
    if (!job) return;
    job.isCancelled = true;
    job.controller.abort(new Interruption('The operation was cancelled.', { state: 'cancelled', started: true }));
  }

  /** From now on a report that fails is left in the journal for the next start. */
  stopRetrying(): void {
    this.#retrying.abort();
  }

  interruptAll(): void {
    const message = 'The device was stopped before the command had finished.';
    for (const { controller } of this.#active.keys()) {
      controller.abort(new Interruption(message, { state: 'failed', code: 'internal', message }));
    }
  }

  abandon(): void {
    this.#requests.abort();
  }

  async whenIdle(): Promise<void> {
    while (!this.isIdle) await Promise.all(this.#active.values());
  }

  #track(id: string, token: string, work: (job: Job) => Promise<void>): void {
    const job: Job = { id, token, controller: new AbortController(), isCancelled: false };
    this.#held.set(id, job);
    const done = work(job).catch(this.options.onFatal);
    this.#active.set(
      job,
      done.finally(() => this.#active.delete(job)),
    );
  }

  async #run(job: Job, assignment: Assignment, elapsedMs: () => number): Promise<Outcome> {
    const { device, journal, log, onFatal } = this.options;
    const command = this.#commands.get(assignment.path);
    if (!command) {
      const message = `The device ${device.id} has no command ${assignment.path}. Deploy its current build.`;
      return { state: 'rejected', code: 'unavailable', message };
    }
    await journal.recordStart(job.id);
    if (job.isCancelled) return { state: 'cancelled', started: false };
    if (elapsedMs() > assignment.startWithinMs) {
      return { state: 'expired', code: 'unavailable', message: 'It reached the device too late, so it never ran.' };
    }

    // A handler cannot be stopped. One that overruns gives up its slot, and may still bring a late result.
    const onOverrun = (): void => {
      const message = `The command overran its timeoutMs of ${command.timeoutMs}.`;
      job.controller.abort(new Interruption(message, { state: 'failed', code: 'timeout', message }));
      this.#report(job, { state: 'result_unknown', message: `${message} It may still finish.` }).catch(onFatal);
    };
    const overrun = setTimeout(onOverrun, timerDelay(command.timeoutMs)).unref();
    try {
      const run = (): Promise<Outcome> => execute(command, assignment, job.controller.signal, log);
      return await (isTracing() ? (await import('./traced.js')).traceCommand(assignment, run) : run());
    } finally {
      clearTimeout(overrun);
    }
  }

  async #conclude(job: Job, outcome: Outcome): Promise<void> {
    const isAcknowledged = await this.#report(job, outcome).catch((error) => {
      if (!(error instanceof Refusal) || error.about === 'key') throw error;
      const message = `The command ran, but the gateway refused its result. ${error.message}`;
      this.options.log({
        level: 'error',
        event: 'result_refused',
        requestId: job.requestId,
        operationId: job.id,
        error: error.message,
      });
      return this.#report(job, { state: 'failed', code: 'internal', message });
    });
    if (isAcknowledged) this.options.journal.forget(job.id);
  }

  async #report({ id, token, requestId }: Job, outcome: Outcome): Promise<boolean> {
    for (let failures = 1; ; failures++) {
      try {
        await this.options.link.report({ operationId: id, token, outcome }, this.#requests.signal);
        this.#held.delete(id);
        return true;
      } catch (error) {
        if (error instanceof Refusal) throw error;
        if (failures === 1) {
          this.options.log({
            level: 'warn',
            event: 'report_delayed',
            requestId,
            operationId: id,
            error: messageOf(error),
          });
        }
        if (this.#retrying.signal.aborted) return false;
        await backOff(failures, this.#retrying.signal);
      }
    }
  }
}
