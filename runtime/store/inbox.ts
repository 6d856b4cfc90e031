import { randomBytes } from 'node:crypto';
import type { Json } from '../shared/json.js';
import type { Relay } from './relay.js';

export interface Address {
  /** Letters, digits, `-`, `_` and one `:`. */
  readonly id: string;
  close(): void;
}

type Letter = { readonly to: string; readonly owner: string; readonly message: Json };

/** Carries a message to the one place that waits for it. It uses the store only when that is in another process. */
export class Inbox {
  readonly #process = randomId();
  readonly #open = new Map<string, { readonly owner: string; hear(message: Json): void }>();
  #stopListening: (() => void) | undefined;

  /** `isShared` is false while no other process can read the relay. */
  constructor(
    private readonly relay: Relay,
    private readonly isShared = () => true,
  ) {}

  /** The address hears only what is sent on behalf of the same `owner`, which is a caller's id. */
  open(owner: string, hear: (message: Json) => void): Address {
    const id = `${this.#process}:${randomId()}`;
    this.#open.set(id, { owner, hear });
    this.#stopListening ??= this.relay.subscribe(topicOf(id), (letter) => this.#deliver(letter as Letter), {
      isSoleReader: true,
    });
    const close = (): void => {
      if (!this.#open.delete(id) || this.#open.size > 0) return;
      this.#stopListening?.();
      this.#stopListening = undefined;
    };
    return { id, close };
  }

  /** False where the address is known to be closed. With `isOnly`, the store keeps one message for it at most. */
  async send(to: string, owner: string, message: Json, { isOnly = false } = {}): Promise<boolean> {
    const letter = { to, owner, message };
    if (to.startsWith(`${this.#process}:`) || !this.isShared()) return this.#deliver(letter);
    await this.relay.publish(topicOf(to), letter, { owner, name: isOnly ? to : undefined });
    return true;
  }

  #deliver({ to, owner, message }: Letter): boolean {
    const address = this.#open.get(to);
    if (address?.owner !== owner) return false;
    address.hear(message);
    return true;
  }
}

function topicOf(id: string): string {
  return `inbox ${id.split(':')[0]}`;
}

function randomId(): string {
  return randomBytes(16).toString('base64url');
}
