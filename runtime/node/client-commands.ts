import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { Help, OperationsPage, Tool, TreeNode } from '../client/answers.js';
import type { RenderedPrompt, ResourceContents } from '../client/types.js';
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

/** `tree`, `describe`, `call`, `read`, `get` and `operations`: clients of a running gateway. */
export function addClientCommands(program: Command): void {
  const add = (usage: string, description: string, ...examples: string[]): Command =>
    withExample(program.command(usage), ...examples.map((example) => `${program.name()} ${example}`))
      .description(description)
      .addOption(urlOption())
      .option('--json', 'print JSON, errors too');

  add('tree [path]', 'show what your key can see in a running gateway', 'tree billing --depth 2')
    .option('--depth <levels>', 'how many levels to show', wholeNumber(1))
    .action((path: string | undefined, options: ClientOptions & { depth?: number }) =>
      run(options, { path, route: '~tree', expects: 'kind', query: { depth: options.depth } }, printTree),
    );

  add(
    'describe <path>',
    "show an entry's arguments and other facts, or what a node holds",
    'describe billing/refund',
  ).action((path: string, options: ClientOptions) =>
    run(options, { path, route: '~help', expects: 'kind' }, printHelp),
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
    'read <resource> [variables]',
    'print a resource, given its URI, or its path and JSON variables',
    'read docs://pages/intro',
    `read docs/page '{"slug":"intro"}'`,
  ).action(read);

  add(
    'get <path> [arguments]',
    "print a prompt's messages, given JSON arguments; - reads them from stdin",
    `get code/review '{"code":"x = 1"}'`,
  ).action(async (path: string, given: string | undefined, options: ClientOptions) =>
    run(options, { path, route: '~get', expects: 'messages', body: await jsonArgument(given) }, printMessages),
  );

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

async function jsonArgument(given = '{}'): Promise<string> {
  const body = given === '-' ? await text(process.stdin) : given;
  try {
    JSON.parse(body);
  } catch (error) {
    throw new UsageError(`The arguments are not JSON: ${messageOf(error)}. Quote them, as in '{"city":"Oslo"}'.`);
  }
  return body;
}

async function read(resource: string, given: string | undefined, options: ClientOptions): Promise<void> {
  // A path never holds a colon.
  const isUri = resource.includes(':');
  if (isUri && given !== undefined) throw new UsageError('A URI holds its variables already. Give the URI alone.');
  const request = isUri
    ? { body: JSON.stringify({ uri: resource }) }
    : { path: resource, body: await jsonArgument(given) };
  await run(options, { ...request, route: '~read', expects: 'contents' }, printContents);
}

async function call(path: string, given: string | undefined, options: CallOptions): Promise<void> {
  const body = await jsonArgument(given);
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

/** A pipe gets the text or the bytes exactly. */
function printContents({ contents }: ResourceContents): void {
  for (const { uri, mimeType, text, blob = '' } of contents) {
    const bytes = Buffer.from(blob, 'base64');
    if (!process.stdout.isTTY) process.stdout.write(text ?? bytes);
    else if (text !== undefined) print(printable(text).replace(/\n$/, ''));
    else
      remark(printable(`${uri} is ${bytes.length} bytes of ${mimeType}. Redirect the output to a file to save them.`));
  }
}

function printMessages({ messages }: RenderedPrompt): void {
  const parts = messages.map(
    ({ role, content }) => `[${role}]\n${content.type === 'text' ? content.text : JSON.stringify(content)}`,
  );
  print(printable(parts.join('\n\n')));
}

function printOperations(page: OperationsPage): void {
  const rows = page.operations.map(({ operationId, state, path }) => [operationId, state, path]);
  if (rows.length > 0) printTable([['ID', 'STATE', 'PATH'], ...rows]);
  else remark('There are no operations.');
  if (page.nextCursor) remark(printable(`There are more. Add --cursor ${page.nextCursor}`));
}

function printTree(root: TreeNode): void {
  const rowsOf = (entry: TreeNode, name: string, indent: string): string[][] => {
    const { kind, tools, resources = 0, prompts = 0 } = entry;
    const count = tools !== undefined && !entry.children ? `(${tools + resources + prompts} below)` : '';
    const label = kind === 'resource' || kind === 'prompt' ? `(${kind})` : '';
    const notes = [label, entry.callable === false ? '(cannot call)' : '', count, entry.description?.split('\n', 1)[0]];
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
  const { path, title, description, wireName, uri, callable } = help;
  const { annotations, delivery, device, outputSchema }: Partial<Tool> = help.kind === 'tool' ? help : {};
  print(printable(`${path}${title ? ` (${title})` : ''}\n${description}\n`));
  const hints = Object.entries(annotations ?? {}).map(([name, value]) => `${name.replace('Hint', '')}=${value}`);
  const facts = [
    ['Wire name', wireName],
    ['URI', uri],
    ['Type', help.kind === 'tool' ? undefined : help.mimeType],
    ['Hints', help.kind === 'tool' ? hints.join(' ') : undefined],
    ['Delivery', delivery],
    ['Device', device && `${device.id} (${device.online ? 'online' : 'offline'})`],
    ['Access', callable ? undefined : 'this key may read it, but not call it'],
  ];
  printTable(facts.filter((fact): fact is string[] => fact[1] !== undefined));
  print(`\nInput schema\n${JSON.stringify(help.inputSchema, null, 2)}`);
  if (outputSchema) print(`\nOutput schema\n${JSON.stringify(outputSchema, null, 2)}`);
}
