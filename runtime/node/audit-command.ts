import type { Command } from 'commander';
import { auditJson } from '../features/admin/json.js';
import { UsageError } from '../shared/errors.js';
import { printJson, printTable, remark } from './output.js';
import { withExample } from './program.js';
import { type StoreOptions, storeOption, withExistingStore } from './store-option.js';

interface AuditOptions extends StoreOptions {
  readonly limit: string;
  readonly json?: boolean;
}

export function addAuditCommand(program: Command): void {
  withExample(program.command('audit'), `${program.name()} audit --limit 200 --json`)
    .description('list the changes to keys and mounts, newest first')
    .addOption(storeOption())
    .option('--limit <number>', 'how many to show', '50')
    .option('--json', 'print JSON')
    .action(listChanges);
}

async function listChanges(options: AuditOptions): Promise<void> {
  if (!/^[1-9]\d{0,8}$/.test(options.limit)) throw new UsageError('--limit must be a whole number, at least 1.');
  const limit = Number(options.limit);
  const found = await withExistingStore(options, (store) => store.audit(limit + 1));
  const records = found.slice(0, limit).map(auditJson);
  const rows = records.map(({ at = '', action, target, actor, changes }) => [
    ...[at, action, target],
    [actor.via, actor.name, actor.keyId].filter(Boolean).join(' '),
    JSON.stringify(changes).replace(/^\{\}$/, '-'),
  ]);
  if (options.json) printJson(records);
  else if (rows.length === 0) remark('No change has been recorded.');
  else printTable([['TIME', 'ACTION', 'TARGET', 'BY', 'CHANGES'], ...rows]);
  if (found.length > limit) remark('There are older changes. Raise --limit to see them.');
}
