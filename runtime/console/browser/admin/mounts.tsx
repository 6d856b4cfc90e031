import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useKept, useSession } from '../session.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Labelled } from '../ui/labelled.js';
import { Card, ErrorView, LoadError, Note } from '../ui/parts.js';
import { Table, Warnings } from './table.js';

const MAX_SUGGESTED = 200;

export function Mounts(): JSX.Element {
  const { api, tree, confirm, refresh } = useSession();
  const list = useLoad(() => api.ask<{ unmounted: string[] }>('~admin/mounts'), [tree]);
  const [typed, setTyped] = useKept('mount:typed', '');
  const [warnings, setWarnings] = useState<string[]>();
  const changing = useAction();

  const change = (path: string, mounted: boolean): void =>
    changing.run(async () => {
      const question = mounted
        ? {
            title: `Mount ${path}?`,
            text: 'Every key whose scopes allow it can use it again at once.',
            action: 'Mount it',
          }
        : {
            title: `Unmount ${path}?`,
            text: 'Everything under it is hidden from every caller at once.',
            action: 'Unmount it',
          };
      if (!(await confirm(question))) return;
      setWarnings((await api.ask<{ warnings: string[] }>('~admin/mounts', { body: { path, mounted } })).warnings);
      if (!mounted) setTyped('');
      await refresh();
    });
  const submit = (event: Event): void => {
    event.preventDefault();
    change(typed.trim(), false);
  };

  return (
    <div class="columns">
      <Card title="Out of service">
        <LoadError of={list} />
        <ErrorView error={changing.error} />
        <Warnings warnings={warnings} />
        <Table
          rows={list.value?.unmounted.map((path) => path || '/')}
          idOf={(path) => path}
          empty="Everything is mounted."
          columns={{
            Path: (path) => <code>{path}</code>,
            Actions: (path) => (
              <button
                type="button"
                aria-label={`Mount ${path}`}
                aria-disabled={changing.isBusy}
                onClick={() => change(path, true)}
              >
                Mount
              </button>
            ),
          }}
        />
      </Card>
      <form class="card" aria-label="Unmount a path" onSubmit={submit}>
        <h2>Unmount a path</h2>
        <Note>It takes a subtree out of service on every replica, with no rebuild.</Note>
        <Labelled label="Path" note="A node or an entry. The root is /.">
          {(control) => (
            <input
              {...control}
              list="paths"
              required
              // Spaces alone would name the root.
              pattern=".*\S.*"
              autocomplete="off"
              value={typed}
              onInput={({ currentTarget }) => setTyped(currentTarget.value)}
            />
          )}
        </Labelled>
        <datalist id="paths">
          {tree.root.children?.slice(0, MAX_SUGGESTED).map(({ path }) => (
            <option key={path} value={path} />
          ))}
        </datalist>
        <div class="actions">
          <button type="submit" class="danger" aria-disabled={changing.isBusy}>
            Unmount
          </button>
        </div>
      </form>
    </div>
  );
}
