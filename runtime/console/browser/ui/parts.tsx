// The small pieces that every page uses. Text is always a child or an attribute here, so it cannot become markup.
import type { ComponentChildren, JSX, Ref } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { GatewayError, messageOf } from '../../../shared/errors.js';
import type { Loaded } from './hooks.js';
import { visibleJson } from './visible-json.js';

export type Tone = 'good' | 'bad' | 'busy' | 'info';

interface Parent {
  readonly children?: ComponentChildren;
}

/** Past this, the elements that colour it would cost more than they help. */
const MAX_COLOURED_LENGTH = 50_000;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.e+-]*|true|false|null)/;

export function Badge({ tone, children }: Parent & { tone?: Tone }): JSX.Element {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function Note({ children }: Parent): JSX.Element {
  return <p class="note">{children}</p>;
}

export function Empty({ children }: Parent): JSX.Element {
  return <p class="empty note">{children}</p>;
}

export function Card({ title, aside, children }: Parent & { title: string; aside?: ComponentChildren }): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <div class="heading">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** Its content is drawn only while it is open. It opens by itself whenever `opens` becomes true. */
export function Disclosure(
  props: Parent & { summary: ComponentChildren; class?: string; opens?: boolean },
): JSX.Element {
  const [isOpen, setIsOpen] = useState(props.opens ?? false);
  useEffect(() => setIsOpen((wasOpen) => wasOpen || !!props.opens), [props.opens]);
  return (
    <details class={props.class} open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>{props.summary}</summary>
      {isOpen && <div class="stack">{props.children}</div>}
    </details>
  );
}

export function Switcher<Option extends string>(props: {
  label: string;
  options: readonly Option[];
  chosen: Option;
  onChoose(option: Option): void;
}): JSX.Element {
  return (
    <fieldset class="switcher" aria-label={props.label}>
      {props.options.map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === props.chosen}
          onClick={() => props.onChoose(option)}
        >
          {option}
        </button>
      ))}
    </fieldset>
  );
}

export function Time({ at, isShort }: { at: string | number; isShort?: boolean }): JSX.Element {
  const date = new Date(at);
  const text = date.toLocaleString(undefined, { dateStyle: isShort ? undefined : 'medium', timeStyle: 'medium' });
  return <time dateTime={date.toISOString()}>{text}</time>;
}

/** A list of names and values, without those that have no value. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }): JSX.Element {
  return (
    <dl>
      {Object.entries(facts).flatMap(([name, value]) =>
        value ? [<dt key={name}>{name}</dt>, <dd key={`${name}:`}>{value}</dd>] : [],
      )}
    </dl>
  );
}

/** It may scroll, so the keyboard must be able to reach it. */
function Pre({ element, children }: Parent & { element?: Ref<HTMLPreElement> }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: see above.
    <pre tabIndex={0} ref={element}>
      {children}
    </pre>
  );
}

export function TextView({ text }: { text: string }): JSX.Element {
  return text === '' ? <Note>The text is empty.</Note> : <Pre>{text}</Pre>;
}

export function JsonView({ value }: { value: unknown }): JSX.Element {
  const text = visibleJson(value ?? null, 2);
  if (text.length > MAX_COLOURED_LENGTH) return <TextView text={text} />;
  const classOf = (token: string): string =>
    token.endsWith(':') ? 'key' : token.startsWith('"') ? 'string' : 'literal';
  return (
    <Pre>
      {text.split(JSON_TOKEN).map((part, at) =>
        at % 2 === 0 ? (
          part
        ) : (
          <span key={at} class={classOf(part)}>
            {part}
          </span>
        ),
      )}
    </Pre>
  );
}

/** One of the gateway's own messages, which put names between backticks. */
export function Message({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 === 0 ? part : <code key={at}>{part}</code>))}</>;
}

/** Nothing if there is no error. A tool's own message is shown exactly as it is. */
export function ErrorView({ error, onRetry }: { error: unknown; onRetry?(): void }): JSX.Element | null {
  if (error === undefined) return null;
  const code = error instanceof GatewayError && error.code;
  return (
    <div class="error" role="alert">
      <p class="prose">
        {code && <code class="error-code">{code}: </code>}
        {code && code !== 'tool_error' ? <Message text={messageOf(error)} /> : messageOf(error)}
      </p>
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** Whatever failed to load can be tried again. */
export function LoadError({ of }: { of: Loaded<unknown> }): JSX.Element {
  return <ErrorView error={of.error} onRetry={of.reload} />;
}

export function Snippet({ label, text }: { label: string; text: string }): JSX.Element {
  const [outcome, setOutcome] = useState('');
  const shown = useRef<HTMLPreElement>(null);
  useEffect(() => setOutcome(''), [text]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied.');
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      if (shown.current) getSelection()?.selectAllChildren(shown.current);
      setOutcome('The text is selected. Copy it with Ctrl+C or ⌘C.');
    }
  };
  return (
    <div class="snippet">
      <Pre element={shown}>{text}</Pre>
      <div class="actions">
        <button type="button" aria-label={`Copy ${label}`} onClick={copy}>
          Copy
        </button>
        <span class="note" aria-live="polite">
          {outcome}
        </span>
      </div>
    </div>
  );
}
