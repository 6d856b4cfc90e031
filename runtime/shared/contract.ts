// The values of the registry's contract. Its types are in registry.ts, which a gateway never has to load.
import type { Delivery, DeliveryChoice } from './registry.js';

/** In contract 2, validators also fill in defaults and prune, and they need more of `ValidatorSupport`. */
export const CONTRACT = 2;

/** What a call may choose, for each kind of command. */
export const DELIVERY_CHOICES: Readonly<Record<Delivery, readonly DeliveryChoice[]>> = {
  realtime: [],
  both: ['realtime', 'mailbox', 'fallback'],
  mailbox: ['mailbox', 'fallback'],
};

/** The gateway accepts this key whatever `deliveryKey` advertises. */
export const DEFAULT_DELIVERY_KEY = '~delivery';

/** A device's id is also the name of its files. */
export const DEVICE_ID = /^[a-zA-Z0-9][a-zA-Z0-9._-]{0,63}$/;

/** In a call's `_meta`, says that no user has confirmed it. A destructive tool then refuses it. */
export const UNCONFIRMED = 'toolwright/unconfirmed';
