import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useKept, useSession } from '../session.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Badge, Card, ErrorView, LoadError, Note, Snippet, Time } from '../ui/parts.js';
import type { Key } from './grant.js';
import { KeyForm, type Saved } from './key-form.js';
import { Table, Warnings } from './table.js';

export function Keys(): JSX.Element {
  const { api, info, tree, confirm, refresh } = useSession();
  const list = useLoad(() => api.ask<{ keys: Key[] }>('~admin/keys'), [tree]);
  const [opened, setOpened] = useKept<{ key?: Key } | undefined>('key:opened', undefined);
  // Kept until it is dismissed, since a click on another page must not cost the only sight of a secret.
  const [saved, setSaved] = useKept<Saved | undefined>('key:saved', undefined);
  const revoking = useAction();

  const revoke = ({ id, name }: Key): void =>
    revoking.run(async () => {
      const own = id === info.account.id ? ' It is the key that you are using, so you will be signed out.' : '';
      const text = `Whatever uses the key ${id} is refused from now on. This cannot be undone.${own}`;
      if (!(await confirm({ title: `Revoke ${name}?`, text, action: 'Revoke it' }))) return;
      await api.ask(`~admin/keys/${encodeURIComponent(id)}/revoke`, { body: {} });
      list.reload();
    });
  const onSaved = (answer: Saved): void => {
    setOpened(undefined);
    setSaved(answer);
    // The operator's own key may have changed. If this fails, so does the list, which says so.
    refresh().catch(list.reload);
  };

  if (saved?.secret) return <Secret saved={saved} onDone={() => setSaved(undefined)} />;
  if (opened) return <KeyForm existing={opened.key} onSaved={onSaved} onClose={() => setOpened(undefined)} />;
  const open = (key?: Key): void => {
    setSaved(undefined);
    setOpened({ key });
  };
  const create = (
    <button type="button" class="primary" onClick={() => open()}>
      New key
    </button>
  );
  return (
    <Card title="Keys" aside={create}>
      <LoadError of={list} />
      <ErrorView error={revoking.error} />
      <Warnings warnings={saved?.warnings} />
      <Table
        rows={list.value?.keys.toSorted(
          (left, right) => Number(right.state === 'active') - Number(left.state === 'active'),
        )}
        idOf={({ id }) => id}
        empty="There are no keys."
        columns={{
          Name: ({ id, name }) => (
            <>
              <strong>{name}</strong> {id === info.account.id && <Badge>yours</Badge>}
              <Note>
                <code class="id">{id}</code>
              </Note>
            </>
          ),
          State: ({ state, expiresAt }) => (
            <>
              <Badge tone={state === 'active' ? 'good' : undefined}>{state}</Badge>
              {expiresAt && state === 'active' && (
                <Note>
                  until <Time at={expiresAt} />
                </Note>
              )}
            </>
          ),
          Access: (key) => <Access of={key} />,
          'Last used': ({ lastUsedAt }) => (
            <span class="note">{lastUsedAt ? <Time at={lastUsedAt} /> : 'Not on record'}</span>
          ),
          Actions: (key) =>
            key.state !== 'revoked' && (
              <div class="actions">
                <button type="button" aria-label={`Open ${key.name}`} onClick={() => open(key)}>
                  Open
                </button>
                <button
                  type="button"
                  aria-label={`Revoke ${key.name}`}
                  aria-disabled={revoking.isBusy}
                  onClick={() => revoke(key)}
                >
                  Revoke
                </button>
              </div>
            ),
        }}
      />
    </Card>
  );
}

function Access({ of: { operator, device, rate, allow, deny, permissions } }: { of: Key }): JSX.Element {
  const rules = [...allow.map((scope) => `allow ${scope}`), ...deny.map((scope) => `deny ${scope}`)];
  return (
    <>
      {operator && <Badge tone="busy">operator</Badge>} {device && <Badge tone="info">device {device}</Badge>}{' '}
      {rate && <Badge>{rate}</Badge>}
      {rules.length > 0 && (
        <p class="prose">
          <code>{rules.join('\n')}</code>
        </p>
      )}
      {permissions.length > 0 && <Note>Permissions: {permissions.join(', ')}</Note>}
    </>
  );
}

function Secret({ saved: { key, secret = '', warnings }, onDone }: { saved: Saved; onDone(): void }): JSX.Element {
  const notice = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => notice.current?.focus(), []);
  return (
    <Card title={`The secret of ${key.name}`}>
      <p ref={notice} tabIndex={-1}>
        Copy it now. The gateway keeps only its hash, so it cannot be shown again.
      </p>
      <Snippet label="the secret" text={secret} />
      <Warnings warnings={warnings} />
      <div class="actions">
        <button type="button" class="primary" onClick={onDone}>
          I have saved it
        </button>
      </div>
    </Card>
  );
}
