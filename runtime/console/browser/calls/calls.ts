import { canonicalJson } from '../../../shared/json.js';
import { type Api, NoAnswer } from '../gateway/api.js';
import type { Confirm } from '../session.js';
import { Call } from './call.js';
import { argumentsOf, type Order } from './request.js';

const MAX_CALLS = 100;

/** This tab's calls. Every call starts here, whether the user or an App asks for it, so all pass the same checks. */
export class Calls {
  /** Newest first. */
  all: readonly Call[] = [];
  onChange: (() => void) | undefined;
  #isClosed = false;

  /** `order.entry` must have been read just now. Undefined if the user does not confirm. */
  async start(
    { api, confirm }: { api: Api; confirm: Confirm },
    order: Order,
    isFromApp = false,
  ): Promise<Call | undefined> {
    const { entry } = order;
    if (entry.kind === 'tool' && entry.annotations.destructiveHint) {
      const isConfirmed = await confirm({
        title: isFromApp ? `Let the App call ${entry.path}?` : `Call ${entry.path}?`,
        text: 'This tool is marked as destructive: what it does may not be reversible.',
        value: argumentsOf(order),
        action: 'Call it',
      });
      if (!isConfirmed) return undefined;
    }
    if (this.#isClosed) return undefined;
    const call = new Call(api, order, this.#idempotencyKey(order), isFromApp, () => this.onChange?.());
    // An App that polls must not push the user's own calls out.
    const alike = this.all.filter((each) => each.isFromApp === isFromApp && each.state !== 'running');
    const dropped = alike.slice(MAX_CALLS - 1);
    this.all = [call, ...this.all.filter((each) => !dropped.includes(each))];
    this.onChange?.();
    return call;
  }

  /** The user's latest call to an entry. */
  latest(path: string): Call | undefined {
    return this.all.find(({ order, isFromApp }) => order.entry.path === path && !isFromApp);
  }

  /** Cancels every call, and those that are about to start. */
  close(): void {
    this.#isClosed = true;
    for (const call of this.all) call.cancel();
  }

  /** The same call again, after one that got no answer, keeps that one's key. A device then runs it only once. */
  #idempotencyKey(order: Order): string {
    const wanted = canonicalJson(argumentsOf(order));
    const previous = this.all.find(
      (call) => call.order.entry.path === order.entry.path && canonicalJson(argumentsOf(call.order)) === wanted,
    );
    if (previous?.error instanceof NoAnswer) return previous.idempotencyKey;
    // `randomUUID` is missing from a page that is served over plain HTTP.
    return `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
  }
}
