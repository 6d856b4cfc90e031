import { DEFAULT_DELIVERY_KEY, DELIVERY_CHOICES } from '../../shared/contract.js';
import { GatewayError } from '../../shared/errors.js';
import { getOwn, isObject, type JsonObject } from '../../shared/json.js';
import type { DeliveryChoice, RegistryTool } from '../../shared/registry.js';

/** Splits the delivery argument, under either spelling, from the handler's own arguments. */
export function takeDelivery(
  tool: RegistryTool,
  given: JsonObject,
  deliveryKey: string,
): { choice?: DeliveryChoice; rest: JsonObject } {
  const isPresent = Object.hasOwn(given, deliveryKey) || Object.hasOwn(given, DEFAULT_DELIVERY_KEY);
  if (!isPresent && tool.delivery !== 'mailbox') return { rest: given };

  const keys = [deliveryKey, DEFAULT_DELIVERY_KEY].filter((key) => !isOwnArgument(tool, key));
  const rest = Object.fromEntries(Object.entries(given).filter(([key]) => !keys.includes(key)));
  const [key = deliveryKey, otherKey] = keys.filter((each) => (getOwn(given, each) ?? null) !== null);
  const value = keys.includes(key) ? (getOwn(given, key) ?? undefined) : undefined;
  if (otherKey !== undefined && given[otherKey] !== value) {
    throw new GatewayError('invalid_argument', `\`${key}\` and \`${otherKey}\` disagree. Give only one of them.`);
  }
  if (value === undefined && tool.delivery !== 'mailbox') return { rest };

  const choices = DELIVERY_CHOICES[tool.delivery];
  const choice = choices.find((each) => each === value);
  if (choice) return { choice, rest };
  const allowed = `one of ${choices.map((each) => `"${each}"`).join(', ')}`;
  let problem = value === undefined ? `is required (${allowed})` : `must be ${allowed}`;
  if (choices.length === 0) problem = 'is not allowed: this tool always runs at once';
  throw new GatewayError('invalid_argument', `\`${key}\` ${problem}.`);
}

/** A tool with no delivery argument may use the name itself, as one imported from another gateway does. */
function isOwnArgument({ delivery, inputSchema: { properties } }: RegistryTool, key: string): boolean {
  return delivery === 'realtime' && isObject(properties) && Object.hasOwn(properties, key);
}
