import type { Entry } from '../catalog/catalog.js';
import type { View } from '../catalog/view.js';
import { memoise } from '../shared/lazy.js';
import { Call, type CallOutcome, type CallRequest, type CallResult } from './call.js';

/** A call goes through these in order, and its outcome comes back through them in reverse. */
const STAGES = ['log', 'access', 'limits', 'validation', 'admission', 'result', 'middleware', 'provider'] as const;

export interface Step<Kind extends Entry = Entry, Result = CallResult> {
  readonly stage: (typeof STAGES)[number];
  /** Asked once for each entry, so a call pays nothing for a step that is not for it. Default: every call. */
  isFor?(entry: Entry): boolean;
  /** `next` runs the rest of the chain. A provider's step answers instead of calling it. */
  run(call: Call<Kind>, next: () => Promise<CallOutcome<Result>>): Promise<CallOutcome<Result>>;
}

/** The one way from any transport to any entry. It throws only `GatewayError`. */
export class Chain {
  readonly #stepsFor: (entry: Entry) => readonly Step[];
  readonly #stepsForAll: readonly Step[];

  /** Steps of one stage keep the order in which they are given. */
  constructor(steps: readonly Step[]) {
    const ordered = STAGES.flatMap((stage) => steps.filter((step) => step.stage === stage));
    this.#stepsFor = memoise((entry: Entry) => ordered.filter((step) => step.isFor?.(entry) ?? true));
    this.#stepsForAll = ordered.filter((step) => !step.isFor);
  }

  /** An entry of another kind than the one asked for counts as missing. */
  call<Result>(view: View, kind: string, path: string, request: CallRequest): Promise<CallOutcome<Result>> {
    const found = view.catalog.byPath.get(path);
    const entry = found?.kind === kind ? found : undefined;
    const steps = entry ? this.#stepsFor(entry) : this.#stepsForAll;
    return runSteps(steps, new Call(view, path, request, entry), 0) as Promise<CallOutcome<Result>>;
  }

  /** For a call that the gateway answers by itself. It has no entry, so only the log applies. */
  answer<Result extends CallResult>(
    view: View,
    name: string,
    request: CallRequest,
    run: () => Promise<CallOutcome<Result>>,
  ): Promise<CallOutcome<Result>> {
    const steps = [...this.#stepsForAll.filter(({ stage }) => stage === 'log'), { run }];
    return runSteps(steps, new Call(view, name, request), 0) as Promise<CallOutcome<Result>>;
  }
}

function runSteps(steps: readonly Pick<Step, 'run'>[], call: Call, at: number): Promise<CallOutcome> {
  const step = steps[at];
  if (!step) throw new Error(`No provider serves "${call.path}".`);
  return step.run(call, () => runSteps(steps, call, at + 1));
}
