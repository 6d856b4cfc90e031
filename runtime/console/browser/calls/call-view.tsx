import type { JSX } from 'preact';
import { GatewayError } from '../../../shared/errors.js';
import { type JsonObject, valueAt } from '../../../shared/json.js';
import { listOf } from '../form/shape.js';
import { NoAnswer } from '../gateway/api.js';
import { useDestination, useKept } from '../session.js';
import { countOf } from '../tree/entry-tree.js';
import { Badge, Disclosure, ErrorView, Note, Snippet, Switcher, type Tone } from '../ui/parts.js';
import type { Call } from './call.js';
import { FollowedOperation } from './operation.js';
import { QuestionView } from './questions.js';
import { Contents, Messages, PlainResult, ToolResult } from './results.js';
import { asClientCall, asCurl } from './snippets.js';

const LOG_TONES = new Map<string, Tone | undefined>([
  ['debug', undefined],
  ['info', 'info'],
  ['notice', 'info'],
  ['warning', 'busy'],
]);

export function CallBadge({ call: { state, question, queued } }: { call: Call }): JSX.Element {
  if (state === 'running') return <Badge tone="busy">{question ? 'waiting for you' : 'running'}</Badge>;
  if (state === 'done') return queued ? <Badge tone="info">accepted</Badge> : <Badge tone="good">done</Badge>;
  return state === 'failed' ? <Badge tone="bad">error</Badge> : <Badge>cancelled</Badge>;
}

/** All that has come of a call so far. */
export function CallView({ call }: { call: Call }): JSX.Element {
  const { state, order, progress, question, result, error, queued } = call;
  const operationId = queued?.operationId ?? (error instanceof GatewayError ? error.operationId : undefined);
  const isTool = order.entry.kind === 'tool';
  const isOnDevice = isTool && order.entry.device !== undefined;
  return (
    <>
      {question && <QuestionView key={question.id} question={question} />}
      {state === 'running' && (
        <div class="actions">
          {!question && (
            <progress
              key={!progress?.total}
              aria-label="Progress"
              {...(progress?.total && { max: progress.total, value: progress.progress })}
            />
          )}
          <button type="button" onClick={() => call.cancel()}>
            Cancel call
          </button>
        </div>
      )}
      {state === 'running' && progress && !question && (
        <Note>
          {progress.progress}
          {progress.total !== undefined && ` of ${progress.total}`}
          {progress.message && `: ${progress.message}`}
        </Note>
      )}
      {state === 'cancelled' && <Note>The call was cancelled. What it had already done is not undone.</Note>}
      <ErrorView error={error} />
      {error instanceof NoAnswer && isTool && (
        <Note>
          The call may have run.{isOnDevice && ' If you repeat it unchanged, the device still runs it only once.'}
        </Note>
      )}
      {operationId && isOnDevice && <FollowedOperation id={operationId} first={queued} />}
      {result && !error && !queued && <Result call={call} result={result} />}
      <Logs call={call} />
    </>
  );
}

function Result({ call: { order }, result }: { call: Call; result: JsonObject }): JSX.Element {
  if (order.entry.kind === 'prompt') return <Messages messages={result.messages} />;
  if (order.entry.kind === 'resource') {
    return (
      <>
        {listOf(result.contents).map((contents, at) => (
          <Contents key={at} contents={contents} />
        ))}
      </>
    );
  }
  // A call that chose its delivery has its result in a wrapper.
  const delivered = order.delivery && !result.isError ? valueAt(result, ['structuredContent', 'result']) : undefined;
  return delivered === undefined ? <ToolResult result={result} /> : <PlainResult result={delivered} />;
}

function Logs({ call: { logs, droppedLogs } }: { call: Call }): JSX.Element | null {
  if (logs.length === 0) return null;
  const dropped = droppedLogs > 0 ? `, after ${droppedLogs.toLocaleString('en')} that were not kept` : '';
  return (
    <Disclosure summary={countOf(logs.length, 'log message') + dropped} opens>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it. */}
      <div class="logs" role="log" aria-label="Log messages" tabIndex={0}>
        {logs.map(({ id, level, data }) => (
          <p key={id}>
            <Badge tone={LOG_TONES.has(level) ? LOG_TONES.get(level) : 'bad'}>{level}</Badge>
            <code class="prose">{typeof data === 'string' ? data : JSON.stringify(data)}</code>
          </p>
        ))}
      </div>
    </Disclosure>
  );
}

export function CallAsCode({ call }: { call: Call }): JSX.Element {
  const destination = useDestination();
  const [language, setLanguage] = useKept<'curl' | 'Typed client'>('language', 'curl');
  return (
    <Disclosure summary="Copy as code">
      <Switcher label="Language" options={['curl', 'Typed client']} chosen={language} onChoose={setLanguage} />
      <Snippet label="the call" text={(language === 'curl' ? asCurl : asClientCall)(destination, call.order)} />
    </Disclosure>
  );
}
