import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { isObject, type JsonObject } from '../../../shared/json.js';
import type { DeliveryChoice } from '../../../shared/registry.js';
import type { Entry, Info } from '../gateway/types.js';
import { useKept } from '../session.js';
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
  read(): Pick<Order, 'delivery' | 'ttlSeconds'> | undefined;
}

/** An entry's arguments, without the one that the picker stands for. */
export function formSchemaOf(entry: Entry, { deliveryKey }: Info): JsonObject {
  const { inputSchema: schema } = entry;
  if (entry.kind !== 'tool' || entry.delivery === 'realtime' || !isObject(schema.properties)) return schema;
  const { [deliveryKey]: _, ...properties } = schema.properties;
  return { ...schema, properties };
}

/** How one call to a device should travel. */
export function useDelivery(entry: Entry): Delivery {
  const [typed, setTyped] = useKept(`delivery:${entry.path}`, { choice: 'realtime', ttl: '' });
  const [problem, setProblem] = useState<string>();
  if (entry.kind !== 'tool' || entry.delivery === 'realtime') return { read: () => ({}) };
  // For a command that is always queued, `fallback` is the same as `mailbox`.
  const choices = (entry.delivery === 'both' ? Object.keys(MEANINGS) : ['mailbox']) as DeliveryChoice[];
  const delivery = choices.find((each) => each === typed.choice) ?? 'mailbox';
  const ttl = delivery === 'realtime' ? '' : typed.ttl.trim();
  return {
    read() {
      const isValid = /^([1-9]\d{0,14})?$/.test(ttl);
      setProblem(isValid ? undefined : 'Write a whole number of seconds. For example: 3600');
      return isValid ? { delivery, ttlSeconds: ttl ? Number(ttl) : undefined } : undefined;
    },
    picker: (
      <div class="fields delivery">
        <Labelled label="Delivery" note={MEANINGS[delivery]}>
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
          <Labelled label="Expires after (seconds)" problem={problem}>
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
