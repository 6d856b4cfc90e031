import { messageOf } from './errors.js';
import { withoutSecrets } from './log.js';

/** One thing that `verify` looks at. */
export interface Check {
  /** The plural that it is counted under, such as `handlers`. */
  readonly group: string;
  /** Which one it is, such as a tool's path. */
  readonly name: string;
  /** Gives the problems, each a sentence that holds no secret. A throw is one too. It must call no entry. */
  run(): readonly string[] | Promise<readonly string[]>;
}

/** An error and its causes, without their stacks. */
export function problemOf(error: unknown, redact = (text: string) => text): string {
  const chain = new Set([error]);
  for (const each of chain) if (each instanceof Error && each.cause instanceof Error) chain.add(each.cause);
  return withoutSecrets(redact(Array.from(chain, messageOf).join(': ')));
}
