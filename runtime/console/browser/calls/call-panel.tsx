import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { GatewayError } from '../../../shared/errors.js';
import { AppPreview, appUriOf } from '../apps/app-preview.js';
import { EditorFields, EditorSwitch, type Typed, useEditor } from '../form/editor.js';
import type { Complete } from '../form/field.js';
import type { Entry } from '../gateway/types.js';
import { useKept, useSession } from '../session.js';
import { useAction } from '../ui/hooks.js';
import { Card, Empty, ErrorView, Note } from '../ui/parts.js';
import { CallAsCode, CallBadge, CallView } from './call-view.js';
import { formSchemaOf, useDelivery } from './delivery.js';

const VERBS = { tool: 'Call', resource: 'Read', prompt: 'Get' };

/** The form that uses an entry, beside what came of the last use. */
export function CallPanel({ entry, onStale }: { entry: Entry; onStale(): void }): JSX.Element {
  const session = useSession();
  const { api, info, calls } = session;
  const { kind, path, callable } = entry;
  const delivery = useDelivery(entry);
  const editor = useEditor(formSchemaOf(entry, info), ...useKept<Typed>(`form:${path}`, {}));
  const calling = useAction();
  const call = calls.latest(path);
  const isBusy = calling.isBusy || call?.state === 'running';

  const outcome = useRef<HTMLDivElement>(null);
  const [reveals, setReveals] = useState(0);
  const reveal = (): void => setReveals((count) => count + 1);
  useLayoutEffect(() => {
    if (reveals > 0) bringIntoView(outcome.current);
  }, [reveals]);

  const submit = (event: Event): void => {
    event.preventDefault();
    // A resource's variables go into its URI, where the gateway could not tell which one is missing.
    const input = callable && !isBusy && editor.read(kind === 'resource');
    const choice = input && delivery.read(input);
    if (!input || !choice) return;
    calling.run(async () => {
      // Under --watch, or after a deployment, the entry may no longer be what the page shows.
      const current = await api.entry(path);
      if (JSON.stringify(current) !== JSON.stringify(entry)) onStale();
      const started = await calls.start(session, { entry: current, input, ...choice });
      if (!started) return;
      reveal();
      await started.ended;
      const { error } = started;
      const isExplained =
        error instanceof GatewayError && error.code === 'invalid_argument' && editor.explain(error.message);
      if (!isExplained) reveal();
    });
  };
  const complete: Complete = async (argument, value) => {
    const body = { argument, value, others: editor.peek() };
    return (await api.ask<{ values: string[] }>(`${path}/~complete`, { body })).values;
  };

  const status = (
    <div class="actions note" role="status">
      {call?.durationMs !== undefined && `${call.durationMs} ms`}
      {call && <CallBadge call={call} />}
    </div>
  );
  return (
    <>
      <div class="columns">
        <form class="card" aria-label={VERBS[kind]} onSubmit={submit}>
          <div class="heading">
            <h2>Input</h2>
            <EditorSwitch editor={editor} />
          </div>
          <EditorFields editor={editor} complete={kind !== 'tool' && callable ? complete : undefined} />
          {delivery.picker}
          <div class="actions">
            {/* Not `disabled` while busy, which would take the keyboard's focus away. */}
            <button type="submit" class="primary" disabled={!callable} aria-disabled={isBusy}>
              {VERBS[kind]}
            </button>
            {!callable && <Note>This key may see the {kind} but not use it.</Note>}
          </div>
          <ErrorView error={calling.error} />
          {calling.error !== undefined && <Note>The call was not sent.</Note>}
        </form>
        <div class="outcome" ref={outcome}>
          <Card title="Result" aside={status}>
            {call ? <CallView key={call.id} call={call} /> : <Empty>The result will show here.</Empty>}
            {call && call.state !== 'running' && <CallAsCode call={call} />}
          </Card>
        </div>
      </div>
      {call?.result && appUriOf(call) && <AppPreview key={call.id} call={call} />}
    </>
  );
}

/** On a narrow screen the result is below the form, and beside a long form it may have scrolled away above. */
function bringIntoView(element: HTMLElement | null): void {
  const { top = 0, bottom = 0 } = element?.getBoundingClientRect() ?? {};
  if (top < 0 || Math.min(bottom, top + innerHeight / 2) > innerHeight) element?.scrollIntoView({ block: 'start' });
}
