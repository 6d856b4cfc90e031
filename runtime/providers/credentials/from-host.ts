import { isToolError } from '../../authoring/results.js';
import type { CredentialsHook } from '../../catalog/catalog.js';
import type { Caller } from '../../identity/caller.js';
import { isObject, valueAt } from '../../shared/json.js';
import { Failure } from '../remote/failure.js';
import type { Lease } from './lease.js';

const USAGE =
  '`credentials` must return nothing, { headers } for a `url` or { env } for a `command`, with valid text as values.';

/** Asks the host module. Its answer is never kept, so the module decides how long credentials last. */
export async function leaseFromHost(
  hook: CredentialsHook | undefined,
  name: string,
  { account, key }: Caller,
  member: 'headers' | 'env',
): Promise<Lease> {
  try {
    if (!hook) throw new Error('The host module has no `credentials`.');
    const answer = await hook(name, account);
    if (answer === undefined || answer === null) return {};
    const values = valueAt(answer, [member]);
    if (!isObject(values) || !Object.entries(values).every(member === 'env' ? isVariable : isHeader))
      throw new Error(USAGE);
    // A child cannot be given new variables, and one account's permissions may lead to other credentials.
    const holder = JSON.stringify([key, account.permissions, member === 'env' && values]);
    return { [member]: { ...values }, holder };
  } catch (cause) {
    if (isToolError(cause)) throw new Failure('unavailable', `has no credentials for this caller: ${cause.message}`);
    throw new Failure('unavailable', 'got no credentials from the host module. The cause is in the log', { cause });
  }
}

// Judged here, since the errors of `Headers` and of `spawn` quote the value.
function isHeader([name, value]: [string, unknown]): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name) && typeof value === 'string' && /^[\t\x20-\x7e\xa0-\xff]*$/.test(value);
}

function isVariable([name, value]: [string, unknown]): boolean {
  return /^[A-Za-z_]\w*$/.test(name) && typeof value === 'string' && !value.includes('\0');
}
