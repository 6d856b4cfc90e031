// Every timed process is started here, so that all get the same environment and are measured the same way.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const SAMPLE_MS = 25;
const MAX_LIFE_MS = 15 * 60_000;
const MAX_WAIT_MS = 120_000;
const running = new Set();

/** Starts Node. Unless `isPiped`, both output streams go to a file, so that the runner spends no time on a log. */
export function startNode(args, cwd, env = {}, { isPiped = false } = {}) {
  const logPath = join(cwd, 'output.log');
  const log = openSync(logPath, 'w');
  const startedAt = performance.now();
  const child = spawn(process.execPath, args, {
    cwd,
    // Little is inherited: NODE_EXTRA_CA_CERTS or NODE_OPTIONS would slow every start.
    env: { PATH: process.env.PATH, HOME: cwd, NODE_ENV: 'production', XMCP_TELEMETRY_DISABLED: 'true', ...env },
    stdio: isPiped ? ['pipe', 'pipe', log] : ['ignore', log, log],
    timeout: MAX_LIFE_MS,
  });
  closeSync(log);
  running.add(child);
  const exited = once(child, 'exit').finally(() => running.delete(child));
  const output = () => readFileSync(logPath, 'utf8');
  const failure = (what) => new Error(`\`node ${args.join(' ')}\` in ${cwd} ${what}:\n${output().slice(-2000)}`);
  return {
    child,
    exited,
    output,
    failure,
    elapsed: () => performance.now() - startedAt,
    megabytes: () => treeKilobytes(child.pid) / 1024,
    async waitFor(pattern, offset = 0) {
      for (const deadline = Date.now() + MAX_WAIT_MS; running.has(child) && Date.now() < deadline; await sleep(1)) {
        const match = pattern.exec(output().slice(offset));
        if (match) return match;
      }
      throw failure(`never printed ${pattern}`);
    },
    async stop() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

/** Runs Node to its end, and gives the time and the peak memory. */
export async function runNode(args, cwd) {
  const node = startNode(args, cwd);
  let megabytes = 0;
  const sampler = setInterval(() => {
    megabytes = Math.max(megabytes, node.megabytes());
  }, SAMPLE_MS);
  const [code, signal] = await node.exited.finally(() => clearInterval(sampler));
  const milliseconds = node.elapsed();
  if (code !== 0) throw node.failure(`ended with ${signal ?? code}`);
  return { milliseconds, megabytes, output: node.output() };
}

export function killAll() {
  for (const child of running) child.kill('SIGKILL');
}

/** The resident high-water marks of a process and its living descendants, added up. Only Linux tells them. */
function treeKilobytes(pid) {
  try {
    const own = Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [])
      .reduce((sum, child) => sum + treeKilobytes(child), own);
  } catch {
    // It ended while it was being read.
    return 0;
  }
}
