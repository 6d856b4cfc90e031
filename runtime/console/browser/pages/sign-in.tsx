import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isWellFormedKey } from '../../../client/wire.js';
import { useAction } from '../ui/hooks.js';
import { Icon } from '../ui/icon.js';
import { ErrorView, Note } from '../ui/parts.js';

/** A page that stands outside the workspace. */
export function Porch({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <main class="porch">
      <div class="card">
        <h1 class="brand">
          <Icon name="logo" />
          {title}
        </h1>
        {children}
      </div>
    </main>
  );
}

export function SignIn({ problem, enter }: { problem: unknown; enter(key: string): Promise<void> }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [error, setError] = useState(problem);
  useLayoutEffect(() => input.current?.focus(), []);
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    const key = (input.current?.value ?? '').trim().replace(/^Bearer +/i, '');
    try {
      if (!isWellFormedKey(key)) throw new Error('A key has no spaces and only ASCII characters. Copy it again.');
      await enter(key);
    } catch (thrown) {
      setError(thrown);
      input.current?.select();
    }
  };
  return (
    <Porch title="Toolwright console">
      <Note>Browse and call what a key, or an OAuth access token, can see.</Note>
      <form class="stack" onSubmit={submit}>
        <div class="field">
          <label for="key">Key</label>
          {/* With no name, the key could not be put in a URL even by a form that was really submitted. */}
          <input id="key" ref={input} type="password" autocomplete="off" required />
        </div>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
      <ErrorView error={error} />
      <Note>The key stays in this tab’s memory. To make one, run:</Note>
      <pre>toolwright keys create me --allow '**:read,call'</pre>
    </Porch>
  );
}

export function Unreachable({ problem, retry }: { problem: unknown; retry(): Promise<void> }): JSX.Element {
  const retrying = useAction();
  return (
    <Porch title="Toolwright console">
      <ErrorView error={problem} />
      <Note>The gateway may be restarting, or its store may be down.</Note>
      <button type="button" class="primary" aria-disabled={retrying.isBusy} onClick={() => retrying.run(retry)}>
        Try again
      </button>
    </Porch>
  );
}
