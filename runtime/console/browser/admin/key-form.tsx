import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { JsonObject } from '../../../shared/json.js';
import type { Kind } from '../gateway/types.js';
import { useKept, useSession } from '../session.js';
import { countOf } from '../tree/entry-tree.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Icon } from '../ui/icon.js';
import { Labelled } from '../ui/labelled.js';
import { Badge, Card, Empty, ErrorView, LoadError, Note } from '../ui/parts.js';
import { grantOf, type Key, type KeyText, textOfKey } from './grant.js';
import { Warnings } from './table.js';

export interface Saved {
  readonly key: Key;
  /** Only for a new key. */
  readonly secret?: string;
  readonly warnings: readonly string[];
}

interface Preview {
  readonly entries: readonly { path: string; kind: Kind; callable: boolean; hasOwnCheck: boolean }[];
  readonly warnings: readonly string[];
}

const TYPING_PAUSE_MS = 250;
const MAX_PREVIEWED = 200;

/** The name, the label, an example and a note. The first three are lists. */
const FIELDS = [
  ['allow', 'Allow', 'billing/**:read,call', 'One scope on each line: a glob over paths, a colon and the actions.'],
  ['deny', 'Deny', 'billing/purge:call', 'A scope here wins over any above.'],
  ['permissions', 'Permissions', 'read invoices', 'One on each line. An entry needs all that it names.'],
  ['expires', 'Expires', '30d', 'A length of time or a date. Empty means never.'],
  ['rate', 'Rate limit', '100/min', undefined],
  ['device', 'Device', 'lobby', 'Only for the key that a device itself uses.'],
] as const;

/** Makes or changes a key, beside what it would see. */
export function KeyForm({
  existing,
  onSaved,
  onClose,
}: {
  existing?: Key;
  onSaved(saved: Saved): void;
  onClose(): void;
}): JSX.Element {
  const { api, kept, confirm } = useSession();
  const before = textOfKey(existing);
  const [text, setText] = useKept<KeyText>('key:typed', before);
  const saving = useAction();
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>('input, textarea')?.focus(), []);

  const submit = (event: Event): void => {
    event.preventDefault();
    saving.run(async () => {
      const warning = 'An operator can make any key, and so can reach every tool.';
      const isPromoted = text.operator && !before.operator;
      if (
        isPromoted &&
        !(await confirm({ title: `Make ${text.name} an operator?`, text: warning, action: 'Make it one' }))
      )
        return;
      const changes = grantOf(text, before);
      const route = existing ? `~admin/keys/${encodeURIComponent(existing.id)}` : '~admin/keys';
      const saved = await api.ask<Saved>(route, { body: existing ? changes : { name: text.name, ...changes } });
      kept.delete('key:typed');
      onSaved(saved);
    });
  };
  const close = (): void => {
    kept.delete('key:typed');
    onClose();
  };
  const bind = (name: Exclude<keyof KeyText, 'operator'>) => ({
    value: text[name],
    spellcheck: false,
    autocomplete: 'off',
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      setText({ ...text, [name]: currentTarget.value }),
  });

  const { allow = [], deny = [], permissions = [] } = grantOf(text);
  const title = existing ? `The key ${existing.name}` : 'New key';
  return (
    <div class="columns">
      <form class="card" aria-label={title} ref={form} onSubmit={submit}>
        <h2>{title}</h2>
        {!existing && (
          <Labelled label="Name">{(control) => <input {...control} {...bind('name')} required />}</Labelled>
        )}
        {FIELDS.map(([name, label, example, note], at) => (
          <Labelled key={name} label={label} note={note}>
            {(control) => {
              const props = { ...control, ...bind(name), placeholder: `such as ${example}` };
              return at < 3 ? <textarea {...props} class="json" rows={2} /> : <input {...props} />;
            }}
          </Labelled>
        ))}
        <label class="actions">
          <input
            type="checkbox"
            checked={text.operator}
            onChange={() => setText({ ...text, operator: !text.operator })}
          />
          Operator
        </label>
        <ErrorView error={saving.error} />
        <div class="actions">
          <button type="submit" class="primary" aria-disabled={saving.isBusy}>
            {existing ? 'Save' : 'Create'}
          </button>
          <button type="button" onClick={close}>
            Close
          </button>
        </div>
      </form>
      <KeyPreview grant={{ allow, deny, permissions }} />
    </div>
  );
}

function KeyPreview({ grant }: { grant: JsonObject }): JSX.Element {
  const { api, tree } = useSession();
  const load = (): Promise<Preview> => api.ask('~admin/preview', { body: grant });
  const preview = useLoad(load, [JSON.stringify(grant), tree], { afterMs: TYPING_PAUSE_MS });
  // The last good preview would be of other scopes than those in the form.
  const { entries, warnings } = (preview.error === undefined && preview.value) || {};
  const count = (
    <span class="note" role="status">
      {entries && countOf(entries.length, 'entry', 'entries')}
    </span>
  );
  return (
    <Card title="What it would see" aside={count}>
      <LoadError of={preview} />
      <Warnings warnings={warnings} />
      {entries?.length === 0 && <Empty>Nothing. A key sees only what a scope allows.</Empty>}
      <ul class="preview">
        {entries?.slice(0, MAX_PREVIEWED).map(({ path, kind, callable, hasOwnCheck }) => (
          <li key={path} class="actions">
            <Icon name={kind} />
            <code class="detail">{path}</code>
            {hasOwnCheck && <Badge tone="busy">its own check may hide it</Badge>}
            {callable ? <Badge tone="good">can use</Badge> : <Badge>can only see</Badge>}
          </li>
        ))}
      </ul>
      {entries && entries.length > MAX_PREVIEWED && <Note>There are {entries.length - MAX_PREVIEWED} more.</Note>}
    </Card>
  );
}
