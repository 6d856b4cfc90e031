import { type ChildProcess, spawnSync } from 'node:child_process';
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js';
import spawn from 'cross-spawn';
import { briefly } from './deadline.js';

const IS_WINDOWS = process.platform === 'win32';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const running = new Set<ProcessTree>();

/** A command with all that it starts. Behind `npx`, `uvx` or a shell, the server is not the child but its descendant. */
export class ProcessTree {
  readonly child: ChildProcess;
  /** Settles when the child has ended and nothing holds its pipes. */
  readonly drained: Promise<unknown>;
  readonly #exited: Promise<unknown>;
  #ending: Promise<void> | undefined;

  /** The command gets `env` and a few harmless variables, such as PATH and HOME, and no others. */
  constructor([command = '', ...args]: readonly string[], cwd: string, env: Readonly<Record<string, string>>) {
    // Detached, it leads a process group, which one signal reaches as a whole.
    const child = spawn(command, args, {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      detached: !IS_WINDOWS,
      windowsHide: true,
    });
    this.child = child;
    this.drained = new Promise((resolve) => child.once('close', resolve).once('error', resolve));
    this.#exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
    // Writing to a child that has gone fails, and its exit says so already.
    child.stdin?.on('error', () => {});
    running.add(this);
    watchOwnEnd();
  }

  /** Closes its input, then asks, then forces. Every caller waits for the end, not only the first. */
  end(): Promise<void> {
    this.#ending ??= this.#end();
    return this.#ending;
  }

  signal(name: 'SIGTERM' | 'SIGKILL'): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid === undefined) return;
    try {
      if (!IS_WINDOWS) process.kill(-pid, name);
      else if (exitCode === null && !signalCode)
        spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    } catch {
      // The whole group has ended.
    }
  }

  async #end(): Promise<void> {
    const { stdin, stdout, stderr } = this.child;
    stdin?.end();
    await briefly(this.#exited);
    this.signal('SIGTERM');
    await briefly(this.drained);
    this.signal('SIGKILL');
    await briefly(this.drained);
    // A descendant that has left the group may hold them still, which would keep this process alive.
    for (const pipe of [stdin, stdout, stderr]) pipe?.destroy();
    running.delete(this);
    watchOwnEnd();
  }
}

/** Ctrl+C does not reach another process group, so this process must end its children when it ends itself. */
function watchOwnEnd(): void {
  process.off('exit', endAll);
  for (const signal of SIGNALS) process.off(signal, onSignal);
  if (running.size === 0) return;
  process.on('exit', endAll);
  for (const signal of SIGNALS) process.prependOnceListener(signal, onSignal);
}

function onSignal(signal: NodeJS.Signals): void {
  // Another listener decides what the signal means, and calls that are running still need their upstreams.
  if (process.listenerCount(signal) > 0) process.nextTick(watchOwnEnd);
  else {
    endAll();
    process.kill(process.pid, signal);
  }
}

function endAll(): void {
  for (const tree of running) tree.signal('SIGTERM');
}
