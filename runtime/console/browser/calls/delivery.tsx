import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { DEFAULT_DELIVERY_KEY } from '../../../shared/contract.js';
import { isObject, type JsonObject } from '../../../shared/json.js';
import type { DeliveryChoice } from '../../../shared/registry.js';
import type { Entry, Info } from '../gateway/types.js';
import { useKept, useSession } from '../session.js';
import { Labelled } from '../ui/labelled.js';
import type { Order } from './request.js';

const MEANINGS: Readonly<Record<DeliveryChoice, string>> = {
  realtime: 'Runs now, and fails if the device is offline.',
  mailbox: 'Waits in a queue until the device takes it.',
  fallback: 'Runs now if it can, and otherwise waits in the queue.',
};

interface Delivery {
  /** Undefined where there is nothing to choose. */
  readonly picker?: JSX.Element;
  /** Undefined once the user has been shown what to correct. */
  read(input: JsonObject): Pick<Order, 'delivery' | 'ttlSeconds'> | undefined;
}

/** An entry's arguments, without the one that the picker stands for. */
export function formSchemaOf(entry: Entry, { deliveryKey }: Info): JsonObject {
  const { inputSchema: schema } = entry;
  if (entry.kind !== 'tool' || entry.delivery === 'realtime' || !isObject(schema.properties)) return schema;
  const { [deliveryKey]: _, ...properties } = schema.properties;
  return { ...schema, properties };
}

/** What the picker holds for a call. */
export function typedDelivery({ delivery = 'realtime', ttlSeconds }: Partial<Order>): { choice: string; ttl: string } {
  return { choice: delivery, ttl: String(ttlSeconds ?? '') };
}

/** How one call to a device should travel. */
export function useDelivery(entry: Entry): Delivery {
  const [typed, setTyped] = useKept(`delivery:${entry.path}`, typedDelivery({}));
  const [problems, setProblems] = useState<{ choice?: string; ttl?: string }>({});
  const { deliveryKey } = useSession().info;
  if (entry.kind !== 'tool' || entry.delivery === 'realtime') return { read: () => ({}) };
  // For a command that is always queued, `fallback` is the same as `mailbox`.
  const choices = (entry.delivery === 'both' ? Object.keys(MEANINGS) : ['mailbox']) as DeliveryChoice[];
  const delivery = choices.find((each) => each === typed.choice) ?? 'mailbox';
  const ttl = delivery === 'realtime' ? '' : typed.ttl.trim();
  return {
    read(input) {
      const rival = [deliveryKey, DEFAULT_DELIVERY_KEY].find((key) => Object.hasOwn(input, key));
      const found = {
        choice: rival && `Choose the delivery here, and remove "${rival}" from the JSON.`,
        ttl: /^([1-9]\d{0,14})?$/.test(ttl) ? undefined : 'Write a whole number of seconds. For example: 3600',
      };
      setProblems(found);
      return found.choice || found.ttl ? undefined : { delivery, ttlSeconds: ttl ? Number(ttl) : undefined };
    },
    picker: (
      <div class="fields delivery">
        <Labelled label="Delivery" note={MEANINGS[delivery]} problem={problems.choice}>
          {(control) => (
            <select
              {...control}
              value={delivery}
              onChange={({ currentTarget }) => setTyped({ ...typed, choice: currentTarget.value })}
            >
              {choices.map((each) => (
                <option key={each}>{each}</option>
              ))}
            </select>
          )}
        </Labelled>
        {delivery !== 'realtime' && (
          <Labelled label="Expires after (seconds)" problem={problems.ttl}>
            {(control) => (
              <input
                {...control}
                inputMode="numeric"
                placeholder="default: 86400"
                value={typed.ttl}
                onInput={({ currentTarget }) => setTyped({ ...typed, ttl: currentTarget.value })}
              />
            )}
          </Labelled>
        )}
      </div>
    ),
  };
}
