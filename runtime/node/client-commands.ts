import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { Help, OperationsPage, TreeNode } from '../client/answers.js';
import { errorLine, GatewayError, messageOf, UsageError } from '../shared/errors.js';
import type { Json } from '../shared/json.js';
import { wholeNumber } from './flags.js';
import { askGateway, type ClientOptions, type ClientRequest, urlOption } from './gateway-client.js';
import { print, printable, printJson, printTable, remark } from './output.js';
import { withExample } from './program.js';

interface CallOptions extends ClientOptions {
  readonly idempotencyKey?: string;
  readonly ttlSeconds?: number;
}

/** `tree`, `describe`, `call` and `operations`: clients of a running gateway. */
export function addClientCommands(program: Command): void {
  const add = (usage: string, description: string, ...examples: string[]): Command =>
    withExample(program.command(usage), ...examples.map((example) => `${program.name()} ${example}`))
      .description(description)
      .addOption(urlOption())
      .option('--json', 'print JSON, errors too');

  add('tree [path]', 'show the tools of a running gateway that your key can see', 'tree billing --depth 2')
    .option('--depth <levels>', 'how many levels to show', wholeNumber(1))
    .action((path: string | undefined, options: ClientOptions & { depth?: number }) =>
      run(options, { path, route: '~tree', expects: 'kind', query: { depth: options.depth } }, printTree),
    );

  add('describe <path>', "show a tool's schemas and hints, or what a node holds", 'describe billing/refund').action(
    (path: string, options: ClientOptions) => run(options, { path, route: '~help', expects: 'kind' }, printHelp),
  );

  add(
    'call <path> [arguments]',
    'call a tool with JSON arguments; - reads them from stdin',
    `call billing/refund '{"id":7}'`,
  )
    .option('--idempotency-key <key>', 'for a device: a retry with this key returns the same operation')
    .option('--ttl-seconds <seconds>', 'for a device: how long the operation may wait', wholeNumber(1))
    .action(call);

  add(
    'operations [action] [id]',
    'follow calls to devices: list (the default), get ID or cancel ID',
    'operations',
    'operations cancel dop_0123456789abcdef',
  )
    .option('--cursor <cursor>', 'for list: the page to show')
    .action(operations);
}

async function run<Answer>(
  options: ClientOptions,
  request: ClientRequest,
  show: (answer: Answer) => void,
): Promise<void> {
  try {
    const answer = await askGateway(options, request);
    if (options.json) printJson(answer);
    else show(answer as Answer);
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    process.exitCode = 1;
    if (options.json) printJson(error);
    else remark(printable(errorLine(error)));
  }
}

async function call(path: string, given = '{}', options: CallOptions): Promise<void> {
  const body = given === '-' ? await text(process.stdin) : given;
  try {
    JSON.parse(body);
  } catch (error) {
    throw new UsageError(`The arguments are not JSON: ${messageOf(error)}. Quote them, as in '{"city":"Oslo"}'.`);
  }
  const { idempotencyKey, ttlSeconds } = options;
  if (/[^ -~]/.test(idempotencyKey ?? '')) {
    throw new UsageError('--idempotency-key travels in an HTTP header, so it may hold only printable ASCII.');
  }
  const headers: Record<string, string> = idempotencyKey === undefined ? {} : { 'idempotency-key': idempotencyKey };
  await run(options, { path, body, headers, query: { ttlSeconds } }, (result: Json) => {
    // A pipe gets the text exactly.
    if (typeof result === 'string') print(process.stdout.isTTY ? printable(result) : result);
    else printJson(result);
  });
}

function operations(
  action = 'list',
  id: string | undefined,
  options: ClientOptions & { cursor?: string },
): Promise<void> {
  if (action === 'list' && id === undefined) {
    return run(
      options,
      { route: '~operations', expects: 'operations', query: { cursor: options.cursor } },
      printOperations,
    );
  }
  if ((action !== 'get' && action !== 'cancel') || !id || !/^[\w-]+$/.test(id)) {
    throw new UsageError('Write `operations list`, `operations get ID` or `operations cancel ID`.');
  }
  const route = `~operations/${id}`;
  const request = action === 'get' ? { route } : { route: `${route}/cancel`, body: '' };
  return run(options, { ...request, expects: 'state' }, printJson);
}

function printOperations(page: OperationsPage): void {
  const rows = page.operations.map(({ operationId, state, path }) => [operationId, state, path]);
  if (rows.length > 0) printTable([['ID', 'STATE', 'PATH'], ...rows]);
  else remark('There are no operations.');
  if (page.nextCursor) remark(printable(`There are more. Add --cursor ${page.nextCursor}`));
}

function printTree(root: TreeNode): void {
  const rowsOf = (entry: TreeNode, name: string, indent: string): string[][] => {
    const count = entry.tools !== undefined && !entry.children ? `(${entry.tools} below)` : '';
    const notes = [entry.callable === false ? '(cannot call)' : '', count, entry.description?.split('\n', 1)[0]];
    const children = (entry.children ?? []).flatMap((child) =>
      rowsOf(child, child.path.slice(child.path.lastIndexOf('/') + 1), `${indent}  `),
    );
    return [[`${indent}${name}${entry.kind === 'node' ? '/' : ''}`, notes.filter(Boolean).join(' ')], ...children];
  };
  printTable(rowsOf(root, root.path, ''));
}

function printHelp(help: Help): void {
  if (help.kind === 'node') {
    printTree(help);
    return;
  }
  const { path, title, description, wireName, annotations = {}, delivery, device, callable } = help;
  print(printable(`${path}${title ? ` (${title})` : ''}\n${description}\n`));
  const hints = Object.entries(annotations).map(([name, value]) => `${name.replace('Hint', '')}=${value}`);
  const facts = [
    ['Wire name', wireName],
    ['Hints', hints.join(' ')],
    ['Delivery', delivery],
    ['Device', device && `${device.id} (${device.online ? 'online' : 'offline'})`],
    ['Access', callable ? undefined : 'this key may read it, but not call it'],
  ];
  printTable(facts.filter((fact): fact is string[] => fact[1] !== undefined));
  print(`\nInput schema\n${JSON.stringify(help.inputSchema, null, 2)}`);
  if (help.outputSchema) print(`\nOutput schema\n${JSON.stringify(help.outputSchema, null, 2)}`);
}
