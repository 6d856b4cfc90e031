import type { JsonObject } from '../../shared/json.js';
import type { Upstream } from '../../shared/registry.js';
import { expand } from '../../shared/variables.js';
import { briefly } from './deadline.js';
import { Failure, tooLarge } from './failure.js';
import type { Link, LinkOptions, Receiver } from './link.js';
import { ProcessTree } from './process-tree.js';

type CommandUpstream = Extract<Upstream, { command: unknown }>;

const KEPT_STDERR_LENGTH = 16_000;
const LOGGED_STDERR_LENGTH = 2000;
const NEWLINE = 10;

/** A child process that reads and writes one message a line. Any other line that it prints is ignored. */
export class StdioLink implements Link {
  loss?: Failure;
  readonly #tree: ProcessTree;
  #line: Buffer[] = [];
  #lineBytes = 0;
  #stderr = '';

  constructor(
    private readonly upstream: CommandUpstream,
    private readonly options: LinkOptions,
    private readonly receiver: Receiver,
  ) {
    const { env, cwd } = options;
    const command = upstream.command.map((word) => expand(word, env));
    const own = Object.entries(upstream.env ?? {}).map(([name, value]) => [name, expand(value, env)]);
    try {
      this.#tree = new ProcessTree(command, cwd, Object.fromEntries(own));
    } catch (error) {
      throw notStarted(error);
    }
    const { child } = this.#tree;
    child.on('error', (error) => this.#lose(notStarted(error)));
    child.once('exit', () => void this.#noteExit());
    child.stdout?.on('data', (chunk: Buffer) => this.#read(chunk));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR_LENGTH);
    });
  }

  async send(message: JsonObject): Promise<void> {
    this.#tree.child.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  close(): Promise<void> {
    this.loss ??= new Failure('result_unknown', 'was disconnected');
    return this.#tree.end();
  }

  #read(chunk: Buffer): void {
    const { maxResponseBytes } = this.options;
    for (let start = 0; start < chunk.length && this.#lineBytes <= maxResponseBytes; ) {
      const end = chunk.indexOf(NEWLINE, start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      start += part.length + 1;
      this.#line.push(part);
      this.#lineBytes += part.length;
      // There is no telling which request the line answers, so all of them fail.
      if (this.#lineBytes > maxResponseBytes) this.#lose(tooLarge(maxResponseBytes));
      else if (end >= 0) {
        const text = new TextDecoder().decode(Buffer.concat(this.#line));
        this.#line = [];
        this.#lineBytes = 0;
        this.receiver.receive(text);
      }
    }
  }

  #lose(failure: Failure): void {
    this.loss ??= failure;
    this.receiver.failAll(failure);
    void this.close();
  }

  async #noteExit(): Promise<void> {
    if (this.loss) return;
    this.loss = new Failure('result_unknown', 'exited');
    void this.close();
    // Its last words may still be in the pipes.
    await briefly(this.#tree.drained);
    const stderr = this.options.secrets.redact(this.#stderr).trim().slice(-LOGGED_STDERR_LENGTH);
    this.options.log({ level: 'warn', event: 'upstream_exited', upstream: this.upstream.name, stderr });
    this.receiver.failAll(this.loss);
  }
}

function notStarted(error: unknown): Failure {
  return new Failure(
    'unavailable',
    `cannot be started (${(error as NodeJS.ErrnoException).code}); check its \`command\``,
  );
}
