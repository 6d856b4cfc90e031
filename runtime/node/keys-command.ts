import type { Command } from 'commander';
import type { Scope } from '../identity/caller.js';
import { DEVICE_ID } from '../shared/contract.js';
import { UsageError } from '../shared/errors.js';
import type { KeyChanges, KeyRecord, Store } from '../store/store.js';
import { collect } from './flags.js';
import { formatScope, parseExpiry, parseScopes } from './key-flags.js';
import { print, printable, printJson, printTable, remark } from './output.js';
import { withExample } from './program.js';
import type { RegistrySource } from './registry-source.js';
import { type StoreOptions, storeExists, storeOption, withStore } from './store-option.js';
import { warnOfUnmatchedGlob } from './unmatched.js';

interface KeyOptions extends StoreOptions {
  readonly allow?: string[];
  readonly deny?: string[];
  readonly permission?: string[];
  readonly device?: string;
  readonly expires?: string;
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
    .option('--expires <when>', 'a span such as 30d, a date, or never');
}

async function create(name: string, options: KeyOptions): Promise<void> {
  if (name.trim() === '') throw new UsageError('A key needs a name, such as that of the client that will use it.');
  const { scopes = [], permissions = [], device, expiresAt } = changesOf(options, []);
  const grant = { name, scopes, permissions, device: device ?? undefined, expiresAt: expiresAt ?? undefined };
  const { key, secret } = await withStore(options, (store) => store.createKey(grant));
  if (options.json) printJson({ id: key.id, name: key.name, secret });
  else {
    remark(`Created ${key.id} (${printable(name)}). Its secret is shown only this once:`);
    print(secret);
  }
  warnIfIdle(key);
}

async function list(options: KeyOptions): Promise<void> {
  const keys = storeExists(options) ? await withStore(options, (store) => store.listKeys()) : [];
  if (options.json) printJson(keys.map(toJson));
  else if (keys.length === 0) remark('There are no keys. Make one with `keys create NAME --allow GLOB:ACTIONS`.');
  else printKeys(keys);
}

async function update(id: string, options: KeyOptions): Promise<void> {
  if (Object.values(changesOf(options, [])).every((change) => change === undefined)) {
    throw new UsageError('Nothing to change. Give --allow, --deny, --permission, --device or --expires.');
  }
  const key = await changeKey(id, options, (store, current) => {
    if (current.revokedAt !== undefined) throw new UsageError(`${id} is revoked, which is final. Create a new key.`);
    return store.updateKey(id, changesOf(options, current.scopes));
  });
  warnIfIdle(key);
}

async function revoke(id: string, options: KeyOptions): Promise<void> {
  await changeKey(id, options, (store) => store.revokeKey(id));
}

async function changeKey(
  id: string,
  options: KeyOptions,
  change: (store: Store, current: KeyRecord) => Promise<KeyRecord | undefined>,
): Promise<KeyRecord> {
  if (!storeExists(options)) throw new UsageError('There is no store here. Name it with --store or TOOLWRIGHT_STORE.');
  const key = await withStore(options, async (store) => {
    const keys = await store.listKeys();
    const current = keys.find((each) => each.id === id);
    const changed = current && (await change(store, current));
    if (changed) return changed;
    const named = keys.filter((each) => each.name === id).map((each) => each.id);
    // What was given is not repeated, since it may be a secret.
    const hint = named.length > 0 ? `That is the name of ${named.join(', ')}.` : '`keys list` shows the ids.';
    throw new UsageError(`No key has that id. ${hint}`);
  });
  if (options.json) printJson(toJson(key));
  else printKeys([key]);
  return key;
}

function changesOf({ allow, deny, permission, device, expires }: KeyOptions, current: readonly Scope[]): KeyChanges {
  if (device && !DEVICE_ID.test(device)) {
    throw new UsageError(`No tool can have the device "${device}". Give the id from the tool's \`device\` field.`);
  }
  const scopesOf = (effect: Scope['effect'], texts: string[] | undefined): Scope[] =>
    texts ? parseScopes(effect, texts) : current.filter((scope) => scope.effect === effect);
  return {
    scopes: (allow ?? deny) && [...scopesOf('allow', allow), ...scopesOf('deny', deny)],
    permissions: permission && [...new Set(permission.filter(Boolean))],
    device: device === '' ? null : device,
    expiresAt: expires === undefined ? undefined : parseExpiry(expires),
  };
}

async function warnOfUnmatchedScopes({ allow = [], deny = [] }: KeyOptions, source: RegistrySource): Promise<void> {
  const scopes = [...parseScopes('allow', allow), ...parseScopes('deny', deny)].filter(({ glob }) => glob !== '**');
  const names = scopes.length > 0 ? await source.names() : [];
  for (const { effect, glob } of scopes) warnOfUnmatchedGlob(`--${effect}`, glob, names);
}

function warnIfIdle({ scopes, device }: KeyRecord): void {
  const allowed = new Set(scopes.flatMap(({ effect, actions }) => (effect === 'allow' ? actions : [])));
  if (allowed.size === 0 && device === undefined) {
    remark("warning: The key allows nothing. Grant it paths with --allow 'GLOB:read,call'.");
  } else if (allowed.has('call') && !allowed.has('read')) {
    remark('warning: The key can call nothing, because a call needs read as well as call.');
  }
}

function toJson(key: KeyRecord): object {
  const { id, name, permissions, device } = key;
  const [createdAt, expiresAt, revokedAt] = [key.createdAt, key.expiresAt, key.revokedAt].map(isoTime);
  const [allow, deny] = [scopeTexts(key, 'allow'), scopeTexts(key, 'deny')];
  return { id, name, state: stateOf(key), allow, deny, permissions, device, createdAt, expiresAt, revokedAt };
}

function printKeys(keys: readonly KeyRecord[]): void {
  const rows = keys.map((key) => [
    key.id,
    key.name,
    stateOf(key),
    scopeTexts(key, 'allow').join(' '),
    scopeTexts(key, 'deny').join(' '),
    key.permissions.join(', '),
    key.device,
    isoTime(key.expiresAt),
  ]);
  const heading = ['ID', 'NAME', 'STATE', 'ALLOW', 'DENY', 'PERMISSIONS', 'DEVICE', 'EXPIRES'];
  printTable([heading, ...rows.map((row) => row.map((cell) => cell || '-'))]);
}

function scopeTexts({ scopes }: KeyRecord, effect: Scope['effect']): string[] {
  return scopes.filter((scope) => scope.effect === effect).map(formatScope);
}

export function stateOf({ revokedAt, expiresAt }: KeyRecord): 'active' | 'expired' | 'revoked' {
  if (revokedAt !== undefined) return 'revoked';
  return expiresAt !== undefined && expiresAt <= Date.now() ? 'expired' : 'active';
}

function isoTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}
