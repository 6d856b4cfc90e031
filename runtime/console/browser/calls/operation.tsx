import type { JSX } from 'preact';
import { GatewayError, shorten } from '../../../shared/errors.js';
import type { Operation } from '../../../shared/operation.js';
import { useSession } from '../session.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Badge, Disclosure, ErrorView, Facts, LoadError, Time } from '../ui/parts.js';
import { visibleJson } from '../ui/visible-json.js';
import { PlainResult } from './results.js';

const FOLLOW_PAUSE_MS = 1000;

const isPending = ({ state }: Operation): boolean => state === 'queued' || state === 'claimed';

export function OperationBadge({ operation }: { operation: Operation }): JSX.Element {
  const { state, cancelRequested } = operation;
  if (isPending(operation)) return <Badge tone="busy">{cancelRequested ? 'cancelling' : state}</Badge>;
  return <Badge tone={state === 'succeeded' ? 'good' : state === 'cancelled' ? undefined : 'bad'}>{state}</Badge>;
}

/** The operation that a call has left, kept up to date until it can no longer change. */
export function FollowedOperation({ id, first }: { id: string; first?: Operation }): JSX.Element {
  const { api } = useSession();
  const loaded = useLoad(() => api.ask<Operation>(`~operations/${encodeURIComponent(id)}`), [id], {
    everyMs: FOLLOW_PAUSE_MS,
    // A device may still report the real result of an operation whose result is unknown.
    mayChange: (operation) => isPending(operation) || operation.state === 'result_unknown',
  });
  const operation = loaded.value ?? first;
  return (
    <>
      {operation && <OperationRow operation={operation} onChange={loaded.reload} opens />}
      <LoadError of={loaded} />
    </>
  );
}

/** The gateway gives no arguments back, so rows differ by their ids and by what this tab remembers. */
export function OperationRow(props: { operation: Operation; opens?: boolean; onChange(): void }): JSX.Element {
  const { operation, opens, onChange } = props;
  const { api, calls } = useSession();
  const { operationId, path, device, state, mayHaveRun, cancelRequested, createdAt, expiresAt, finishedAt, error } =
    operation;
  const route = `~operations/${encodeURIComponent(operationId)}`;
  const cancelling = useAction();
  const input = calls.all.find(({ queued }) => queued?.operationId === operationId)?.order.input;
  const summary = (
    <>
      <span role="status">
        <OperationBadge operation={operation} />
      </span>
      <code class="subject">{path}</code>
      <code class="note detail">
        …{operationId.slice(-8)} {input && shorten(visibleJson(input), 120)}
      </code>
      <span class="note">
        <Time at={createdAt} isShort={opens} />
      </span>
    </>
  );
  const facts = {
    Id: <code>{operationId}</code>,
    Device: device,
    Expires: expiresAt && <Time at={expiresAt} />,
    Finished: finishedAt && <Time at={finishedAt} />,
    Ran: !isPending(operation) && state !== 'succeeded' && (mayHaveRun ? 'It may have' : 'No'),
  };
  const cancel = (): void => cancelling.run(() => api.ask(`${route}/cancel`, { body: {} }).then(onChange));
  return (
    <Disclosure class="item operation" summary={summary} opens={opens}>
      <Facts facts={facts} />
      {operation.result !== undefined && <PlainResult result={operation.result} />}
      {operation.result === undefined && state === 'succeeded' && <ListedResult route={route} />}
      {error && <ErrorView error={new GatewayError(error.code, error.message)} />}
      <ErrorView error={cancelling.error} />
      {isPending(operation) && !cancelRequested && (
        <div class="actions">
          <button type="button" aria-disabled={cancelling.isBusy} onClick={cancel}>
            Cancel operation
          </button>
        </div>
      )}
    </Disclosure>
  );
}

/** A listing leaves results out. */
function ListedResult({ route }: { route: string }): JSX.Element {
  const { api } = useSession();
  const loaded = useLoad(() => api.ask<Operation>(route), [route]);
  return loaded.value?.result === undefined ? <LoadError of={loaded} /> : <PlainResult result={loaded.value.result} />;
}
