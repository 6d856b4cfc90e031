import type { Readable } from 'node:stream';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Upstream } from '../../shared/registry.js';
import { expand } from '../../shared/variables.js';
import { Failure, tooLarge } from './failure.js';
import type { Link, LinkOptions } from './link.js';

type CommandUpstream = Extract<Upstream, { command: unknown }>;

const KEPT_STDERR_LENGTH = 16_000;
const LOGGED_STDERR_LENGTH = 2000;

/** A child process. The SDK gives it `env` and a few harmless variables, such as PATH and HOME, and no others. */
export class StdioLink extends StdioClientTransport implements Link {
  #loss: Failure | undefined;
  #stderr = '';
  #closing: Promise<void> | undefined;

  constructor(
    private readonly upstream: CommandUpstream,
    private readonly options: LinkOptions,
  ) {
    const { env, cwd, maxResponseBytes } = options;
    const [command = '', ...args] = upstream.command.map((word) => expand(word, env));
    const own = Object.entries(upstream.env ?? {}).map(([name, value]) => [name, expand(value, env)]);
    super({ command, args, cwd, env: Object.fromEntries(own), stderr: 'pipe', maxBufferSize: maxResponseBytes });
    (this.stderr as Readable).setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR_LENGTH);
    });
    this.onerror = (error): void => {
      if (error.message.startsWith('ReadBuffer exceeded')) this.#loss ??= tooLarge(maxResponseBytes);
    };
    this.onclose = (): void => this.#noteExit();
  }

  get loss(): Failure | undefined {
    // The SDK notices an exit only once the pipes close, and a grandchild can hold them open.
    if (!this.#loss && this.pid !== null && !isRunning(this.pid)) this.#noteExit();
    return this.#loss;
  }

  override async start(): Promise<void> {
    try {
      await super.start();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      this.#loss = new Failure('unavailable', `cannot be started (${code}); check its \`command\``);
      throw this.#loss;
    }
  }

  /** Every caller waits for the process to end, not only the first. */
  override close(): Promise<void> {
    this.#closing ??= super.close();
    return this.#closing;
  }

  #noteExit(): void {
    if (this.#loss) return;
    this.#loss = new Failure('result_unknown', 'exited');
    if (this.#closing) return;
    const stderr = this.options.secrets.redact(this.#stderr).trim().slice(-LOGGED_STDERR_LENGTH);
    this.options.log({ level: 'warn', event: 'upstream_exited', upstream: this.upstream.name, stderr });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
