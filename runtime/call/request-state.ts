import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { canonicalJson, type Json, type JsonObject } from '../shared/json.js';
import type { Store } from '../store/store.js';

const KEY_BYTES = 32;
/** Among a call's answers, the key of what its provider keeps from round to round. */
export const PROVIDER_STATE = 'toolwright/state';

/** True where an earlier round has begun the provider's work, which goes on between the rounds. */
export const isUnderWay = (answers: JsonObject | string): boolean =>
  typeof answers !== 'string' && Object.hasOwn(answers, PROVIDER_STATE);

/** The answers of earlier rounds travel with the client, signed, so that any process can take the next round. */
export class RequestStates {
  readonly #findKey: () => Promise<Uint8Array>;
  #key: Uint8Array | undefined;

  constructor(
    { signingKey, store }: { signingKey?: string | Uint8Array; store?: Store },
    private readonly lifeSeconds: number,
  ) {
    this.#findKey = async () =>
      signingKey === undefined ? (store?.signingKey() ?? randomBytes(KEY_BYTES)) : Buffer.from(signingKey);
  }

  /** `call` is what the state is bound to: the caller, the tool and the arguments. */
  async seal(answers: JsonObject, call: Json): Promise<string> {
    const content = JSON.stringify({ expiresAt: Date.now() + this.lifeSeconds * 1000, answers });
    return this.#signed(Buffer.from(content).toString('base64url'), call);
  }

  /** Undefined if the state was changed, has expired or belongs to another call. */
  async open(state: unknown, call: Json): Promise<JsonObject | undefined> {
    if (typeof state !== 'string') return undefined;
    const [, payload = ''] = state.split('.', 2);
    const given = Buffer.from(state);
    const expected = Buffer.from(await this.#signed(payload, call));
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
    const { expiresAt, answers } = JSON.parse(Buffer.from(payload, 'base64url').toString());
    return Date.now() < expiresAt ? answers : undefined;
  }

  async #signed(payload: string, call: Json): Promise<string> {
    if (!this.#key) {
      const found = await this.#findKey();
      // Another call may have got here first, and a random key must not change.
      this.#key ??= found;
    }
    // A client may serialise the same arguments in another order when it retries.
    const signature = createHmac('sha256', this.#key).update(canonicalJson(['v1', payload, call]));
    return `v1.${payload}.${signature.digest('base64url')}`;
  }
}
