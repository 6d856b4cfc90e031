import type { JSX } from 'preact';
import { Snippet } from '../ui/parts.js';
import { Porch } from './sign-in.js';

/** For someone who has opened `/` or `/mcp`. */
export function Pointer({ base }: { base: string }): JSX.Element {
  return (
    <Porch title="This is a Toolwright gateway">
      <p>There is no page at this address. To try the tools in your browser, use the console.</p>
      <a class="button primary" href={`${base}~ui`}>
        Open the console
      </a>
      <p>An MCP client needs this address, with its tilde:</p>
      <Snippet label="the address" text={`${base}~mcp`} />
    </Porch>
  );
}
