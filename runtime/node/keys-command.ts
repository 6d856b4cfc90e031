import type { Command } from 'commander';
import { changesOf, type Grant, idleWarnings, isEmpty, newKeyOf } from '../features/admin/grants.js';
import { keyJson } from '../features/admin/json.js';
import { unmatchedScopes } from '../features/admin/unmatched.js';
import { UsageError } from '../shared/errors.js';
import type { KeyRecord, Store } from '../store/store.js';
import { collect } from './flags.js';
import { print, printable, printJson, printTable, remark, warn } from './output.js';
import { withExample } from './program.js';
import type { RegistrySource } from './registry-source.js';
import {
  commandActor,
  type StoreOptions,
  storeExists,
  storeOption,
  withExistingStore,
  withStore,
} from './store-option.js';

interface KeyOptions extends StoreOptions, Omit<Grant, 'permissions'> {
  readonly permission?: string[];
  readonly json?: boolean;
}

export function addKeysCommand(program: Command, source: RegistrySource): void {
  const keys = program.command('keys').description('make and manage the keys that clients and devices use');
  const prefix = `${program.name()} keys`;
  const createExample = `${prefix} create ci --allow 'billing/**:read,call' --permission 'issue refunds' --expires 30d`;
  withExample(keys, createExample);
  const add = (usage: string, description: string, ...examples: string[]): Command =>
    withExample(keys.command(usage), ...examples)
      .description(description)
      .addOption(storeOption())
      .option('--json', 'print JSON');

  withGrantOptions(source, add('create <name>', 'make a key and show its secret, this once', createExample)).action(
    create,
  );
  add('list', 'list the keys, without their secrets', `${prefix} list --json`).action(list);
  withGrantOptions(
    source,
    add(
      'update <id>',
      'change a key: each flag given replaces its own list, and an empty value clears it',
      `${prefix} update key_0123456789abcdef --allow 'billing/**:read' --deny ''`,
    ),
  ).action(update);
  add('revoke <id>', 'end a key, from its next request on', `${prefix} revoke key_0123456789abcdef`).action(revoke);
}

function withGrantOptions(source: RegistrySource, command: Command): Command {
  return command
    .hook('postAction', () => warnOfUnmatchedScopes(command.opts(), source))
    .option('--allow <glob:actions>', 'grant read, call or admin on these paths (repeatable)', collect)
    .option('--deny <glob:actions>', 'refuse them, whatever is allowed (repeatable)', collect)
    .option('--permission <name>', 'a permission that tools may require (repeatable)', collect)
    .option('--device <id>', "let the key claim this device's work")
    .option('--expires <when>', 'a span such as 30d, a date, or never')
    .option('--rate <calls>', "a limit on the key's calls, such as 100/min")
    .option('--operator', 'let the key use the /~admin/ routes, and so make any other key')
    .option('--no-operator', 'take that right away');
}

async function create(name: string, options: KeyOptions): Promise<void> {
  const wanted = newKeyOf(name, grantOf(options), '--');
  const { key, secret } = await withStore(options, (store) => store.createKey(wanted, commandActor()));
  if (options.json) printJson({ id: key.id, name: key.name, secret });
  else {
    remark(`Created ${key.id} (${printable(name)}). Its secret is shown only this once:`);
    print(secret);
  }
  warn(idleWarnings(key, '--'));
}

async function list(options: KeyOptions): Promise<void> {
  const keys = storeExists(options) ? await withStore(options, (store) => store.listKeys()) : [];
  if (options.json) printJson(keys.map(keyJson));
  else if (keys.length === 0) remark('There are no keys. Make one with `keys create NAME --allow GLOB:ACTIONS`.');
  else printKeys(keys);
}

async function update(id: string, options: KeyOptions): Promise<void> {
  const grant = grantOf(options);
  if (isEmpty(grant)) {
    throw new UsageError(
      'Nothing to change. Give --allow, --deny, --permission, --device, --expires, --rate or --operator.',
    );
  }
  const key = await changeKey(id, options, (store, current) => {
    if (current.revokedAt !== undefined) throw new UsageError(`${id} is revoked, which is final. Create a new key.`);
    return store.updateKey(id, changesOf(grant, current.scopes, '--'), commandActor());
  });
  warn(idleWarnings(key, '--'));
}

async function revoke(id: string, options: KeyOptions): Promise<void> {
  await changeKey(id, options, (store) => store.revokeKey(id, commandActor()));
}

async function changeKey(
  id: string,
  options: KeyOptions,
  change: (store: Store, current: KeyRecord) => Promise<KeyRecord | undefined>,
): Promise<KeyRecord> {
  const key = await withExistingStore(options, async (store) => {
    const keys = await store.listKeys();
    const current = keys.find((each) => each.id === id);
    const changed = current && (await change(store, current));
    if (changed) return changed;
    const named = keys.filter((each) => each.name === id).map((each) => each.id);
    // What was given is not repeated, since it may be a secret.
    const hint = named.length > 0 ? `That is the name of ${named.join(', ')}.` : '`keys list` shows the ids.';
    throw new UsageError(`No key has that id. ${hint}`);
  });
  if (options.json) printJson(keyJson(key));
  else printKeys([key]);
  return key;
}

function grantOf({ allow, deny, permission, device, expires, rate, operator }: KeyOptions): Grant {
  return { allow, deny, permissions: permission, device, expires, rate, operator };
}

async function warnOfUnmatchedScopes({ allow, deny }: KeyOptions, source: RegistrySource): Promise<void> {
  const { scopes = [] } = changesOf({ allow, deny }, [], '--');
  if (scopes.some(({ glob }) => glob !== '**')) warn(unmatchedScopes(scopes, await source.names(), '--'));
}

function printKeys(keys: readonly KeyRecord[]): void {
  const rows = keys
    .map(keyJson)
    .map((key) => [
      ...[key.id, key.name, key.state, key.allow.join(' '), key.deny.join(' '), key.permissions.join(', ')],
      ...[key.device, key.expiresAt, key.rate, key.operator && 'yes', key.lastUsedAt],
    ]);
  const heading = 'ID,NAME,STATE,ALLOW,DENY,PERMISSIONS,DEVICE,EXPIRES,RATE,OPERATOR,LAST USED'.split(',');
  printTable([heading, ...rows.map((row) => row.map((cell) => cell || '-'))]);
}
