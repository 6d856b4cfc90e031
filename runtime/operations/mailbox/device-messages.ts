import type { Caller } from '../../identity/caller.js';
import { GatewayError } from '../../shared/errors.js';
import { isObject, type Json, type JsonObject } from '../../shared/json.js';
import { MAX_CONCURRENCY, MAX_EARLIER_TOKENS, type Poll, PROTOCOL, type Report } from '../protocol.js';

type Check = (value: Json | undefined) => boolean;

const isToken: Check = (value) => typeof value === 'string' && /^[\w-]{16,64}$/.test(value);
const isIdList: Check = (value) => Array.isArray(value) && value.every(isOperationId);

export function isOperationId(value: unknown): value is string {
  return typeof value === 'string' && /^dop_[0-9a-f]{32}$/.test(value);
}

export function readPoll(caller: Caller, body: JsonObject): Poll {
  return readMessage(caller, body, {
    token: isToken,
    earlierTokens: (value) => Array.isArray(value) && value.length <= MAX_EARLIER_TOKENS && value.every(isToken),
    holding: isIdList,
    cancelling: isIdList,
    concurrency: (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= MAX_CONCURRENCY,
    wait: (value) => typeof value === 'boolean',
  });
}

export function readReport(caller: Caller, body: JsonObject): Report {
  return readMessage(caller, body, { operationId: isOperationId, token: isToken, outcome: isOutcome });
}

function readMessage<Message>(caller: Caller, body: JsonObject, checks: Record<string, Check>): Message {
  const { device } = caller.identity;
  if (device === undefined || device !== body.device) {
    const holder = device === undefined ? 'is not a device key' : `is for the device ${device}`;
    throw new GatewayError(
      'permission_denied',
      `This key ${holder}. Make one for this device with: toolwright keys create NAME --device ID`,
    );
  }
  if (body.protocol !== PROTOCOL) {
    throw new GatewayError(
      'invalid_argument',
      `This gateway speaks version ${PROTOCOL} of the device protocol, and the device does not. Upgrade the gateway.`,
    );
  }
  for (const [field, check] of Object.entries(checks)) {
    if (!check(body[field]))
      throw new GatewayError('invalid_argument', `The field "${field}" is missing or malformed.`);
  }
  return body as Message;
}

function isOutcome(value: Json | undefined): boolean {
  if (!isObject(value)) return false;
  const hasMessage = typeof value.message === 'string';
  switch (value.state) {
    case 'succeeded':
      return isResult(value.result);
    case 'cancelled':
      return typeof value.started === 'boolean';
    case 'result_unknown':
      return hasMessage && value.code === undefined;
    // A handler that has run can never be reported with a code that invites a retry.
    case 'failed':
      return hasMessage && ['tool_error', 'invalid_argument', 'timeout', 'internal'].includes(value.code as string);
    case 'rejected':
    case 'expired':
      return hasMessage && ['unavailable', 'permission_denied'].includes(value.code as string);
    default:
      return false;
  }
}

function isResult(value: Json | undefined): boolean {
  return (
    isObject(value) &&
    Array.isArray(value.content) &&
    value.content.every((block) => isObject(block) && typeof block.type === 'string') &&
    (value.structuredContent === undefined || isObject(value.structuredContent)) &&
    (value._meta === undefined || isObject(value._meta)) &&
    value.isError === undefined
  );
}
