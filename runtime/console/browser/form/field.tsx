import type { ComponentChildren, JSX, TargetedKeyboardEvent } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import type { Keys } from '../../../validation/problems.js';
import { useLoad } from '../ui/hooks.js';
import { Message, Note } from '../ui/parts.js';
import { branchLabel, exampleOf, labelOf, summaryOf } from './describe.js';
import { type Draft, type Problems, placeOf, textOf } from './draft.js';
import { fixedValue, type Shape } from './shape.js';

export type Complete = (name: string, prefix: string) => Promise<readonly string[]>;

export interface FieldProps {
  readonly shape: Shape;
  readonly draft: Draft;
  readonly keys: Keys;
  readonly label: string;
  readonly isRequired: boolean;
  readonly isNullIfEmpty?: boolean;
  readonly problems: Problems;
  readonly complete?: Complete;
  /** `place` is the field that was edited, whose problem is then out of date. */
  onChange(draft: Draft, place: string): void;
  /** Set for a list's item. */
  onRemove?(): void;
}

type PropsOf<Kind> = FieldProps & { readonly shape: Extract<Shape, { kind: Kind }> };

const MAX_SUGGESTIONS = 8;

export function Field(props: FieldProps): JSX.Element {
  const { shape } = props;
  if (shape.kind === 'object') return <ObjectField {...props} shape={shape} />;
  if (shape.kind === 'list') return <ListField {...props} shape={shape} />;
  return shape.kind === 'union' ? <UnionField {...props} shape={shape} /> : <Leaf {...props} />;
}

export function Members({ shape, draft, keys, problems, complete, onChange }: PropsOf<'object'>): JSX.Element {
  const members = shape.members().filter((member) => fixedValue(member) === undefined);
  return (
    <>
      {members.length === 0 && keys.length === 0 && <Note>There is nothing to fill in.</Note>}
      {members.map(({ name, ...member }) => (
        <Field
          key={name}
          {...member}
          label={name}
          keys={[...keys, name]}
          draft={draft.members?.get(name) ?? {}}
          problems={problems}
          complete={complete}
          onChange={(inner, place) => onChange({ members: new Map(draft.members).set(name, inner) }, place)}
        />
      ))}
    </>
  );
}

function ObjectField(props: PropsOf<'object'>): JSX.Element {
  const { draft, keys, label, isRequired, onChange } = props;
  const isOpen = isRequired || draft.members !== undefined;
  const toggle = !isRequired && (
    <Tweak
      verb={isOpen ? 'Remove' : 'Add'}
      subject={label}
      onClick={() => onChange(isOpen ? {} : { members: new Map() }, placeOf(keys))}
    />
  );
  return (
    <Group {...props} action={toggle}>
      {isOpen && <Members {...props} />}
    </Group>
  );
}

function ListField(props: PropsOf<'list'>): JSX.Element {
  const { shape, draft, keys, label, problems, onChange } = props;
  const { items = [] } = draft;
  const list = useRef<HTMLDivElement>(null);
  const change = (next: readonly Draft[], target: string): void => {
    onChange({ items: next }, placeOf(keys));
    // Once the change is drawn. Otherwise the focus would be lost with a button that has gone.
    setTimeout(() => list.current?.querySelector<HTMLElement>(target)?.focus());
  };
  const lastItem = ':scope > :nth-last-child(2) :is(input, textarea, select)';
  return (
    <Group {...props}>
      <div class="fields" ref={list}>
        {items.map((item, at) => (
          <Field
            key={at}
            shape={shape.item()}
            label={`${label} ${at + 1}`}
            keys={[...keys, at]}
            draft={item}
            isRequired
            problems={problems}
            onChange={(inner, place) => onChange({ items: items.with(at, inner) }, place)}
            onRemove={() => change(items.toSpliced(at, 1), ':scope > button')}
          />
        ))}
        <Tweak key="add" verb="Add an item" subject={`to ${label}`} onClick={() => change([...items, {}], lastItem)} />
      </div>
    </Group>
  );
}

function UnionField(props: PropsOf<'union'>): JSX.Element {
  const { shape, draft, keys, label, problems, onChange } = props;
  const { branch: at = -1 } = draft;
  const branch = shape.branches[at];
  const inner = {
    ...props,
    isNullIfEmpty: false,
    draft: draft.branches?.get(at) ?? {},
    onChange: (next: Draft, place: string) =>
      onChange({ branch: at, branches: new Map(draft.branches).set(at, next) }, place),
  };
  const isLeaf = branch && branch.kind !== 'object' && fixedValue({ shape: branch, isRequired: true }) === undefined;
  return (
    <Group {...props} problems={isLeaf ? new Map() : problems}>
      <select
        aria-label={`Kind of ${label}`}
        value={branch ? at : -1}
        onChange={({ currentTarget }) => onChange({ ...draft, branch: Number(currentTarget.value) }, placeOf(keys))}
      >
        <option value={-1}>not set</option>
        {shape.branches.map((each, index) => (
          <option key={index} value={index}>
            {branchLabel(each)}
          </option>
        ))}
      </select>
      {branch?.kind === 'object' && <Members {...inner} key={at} shape={branch} />}
      {isLeaf && <Field {...inner} key={at} shape={branch} label={`${label} value`} isRequired onRemove={undefined} />}
    </Group>
  );
}

function Group(props: FieldProps & { action?: ComponentChildren; children: ComponentChildren }): JSX.Element {
  const id = useId();
  const isInvalid = props.problems.has(placeOf(props.keys));
  return (
    <fieldset
      class="field"
      aria-labelledby={id}
      aria-describedby={`${id}-notes`}
      data-invalid={isInvalid}
      tabIndex={-1}
    >
      <Caption {...props}>
        <strong id={id}>{props.label}</strong>
      </Caption>
      <Notes {...props} id={`${id}-notes`} />
      <div class="fields nested">{props.children}</div>
    </fieldset>
  );
}

function Leaf(props: FieldProps): JSX.Element {
  const { shape, draft, keys, label, isRequired, problems, complete, onChange } = props;
  const { kind, schema } = shape;
  const id = useId();
  const [wasFocused, setWasFocused] = useState(false);
  const text = textOf(shape, draft);
  const setText = (next: string): void => onChange({ text: next }, placeOf(keys));
  const example = exampleOf(shape);
  const show = kind === 'json' ? JSON.stringify : labelOf;
  const hint = (schema.format || schema.examples) && example !== undefined ? `such as ${show(example)}` : undefined;
  const placeholder = schema.default === undefined ? hint : `default: ${show(schema.default)}`;
  const control = {
    id,
    value: text,
    'aria-describedby': `${id}-notes`,
    'aria-required': isRequired,
    'aria-invalid': problems.has(placeOf(keys)),
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => setText(currentTarget.value),
    onFocus: () => setWasFocused(true),
  };
  // Quotes tell "1" from 1, where a list has both kinds.
  const isAllText = shape.kind === 'choice' && shape.choices.every(({ value }) => typeof value === 'string');
  return (
    <div class="field">
      <Caption {...props}>
        <label for={id}>{label}</label>
      </Caption>
      {shape.kind === 'choice' && (
        <select {...control}>
          <option value="">{schema.default === undefined ? 'not set' : placeholder}</option>
          {shape.choices.map(({ value, title }, at) => (
            <option key={at} value={JSON.stringify(value)}>
              {title ?? (isAllText ? labelOf(value) : JSON.stringify(value))}
            </option>
          ))}
        </select>
      )}
      {kind === 'number' && <input {...control} placeholder={placeholder} autocomplete="off" />}
      {(kind === 'text' || kind === 'json') && (
        <textarea
          {...control}
          class={kind}
          rows={kind === 'json' ? 3 : 1}
          placeholder={placeholder}
          spellcheck={false}
          autocapitalize="off"
          onKeyDown={(event) => submitOnEnter(event, kind)}
        />
      )}
      {complete && (wasFocused || text !== '') && kind === 'text' && (
        <Suggestions
          name={label}
          text={text}
          complete={complete}
          onPick={(value) => {
            setText(value);
            document.getElementById(id)?.focus();
          }}
        />
      )}
      <Notes {...props} id={`${id}-notes`} />
    </div>
  );
}

function submitOnEnter(event: TargetedKeyboardEvent<HTMLTextAreaElement>, kind: string): void {
  const isSubmitting = kind === 'text' ? !event.shiftKey : event.ctrlKey || event.metaKey;
  if (event.key !== 'Enter' || event.isComposing || !isSubmitting) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

function Suggestions(props: {
  name: string;
  text: string;
  complete: Complete;
  onPick(value: string): void;
}): JSX.Element {
  const { name, text, complete, onPick } = props;
  const { value = [] } = useLoad(() => complete(name, text), [text], { afterMs: 150 });
  const others = value.filter((each) => each !== text).slice(0, MAX_SUGGESTIONS);
  return (
    <fieldset class="suggestions" aria-label={`Suggestions for ${name}`} hidden={others.length === 0}>
      {others.map((each) => (
        <button key={each} type="button" onClick={() => onPick(each)}>
          {each}
        </button>
      ))}
    </fieldset>
  );
}

function Caption(props: FieldProps & { action?: ComponentChildren; children: ComponentChildren }): JSX.Element {
  const { shape, label, isRequired, isNullIfEmpty, onRemove, action, children } = props;
  return (
    <div class="caption">
      {children}
      {isRequired && !onRemove && <span class="required">required</span>}
      <span class="note">{[summaryOf(shape), isNullIfEmpty && 'null if empty'].filter(Boolean).join(', ')}</span>
      {action}
      {onRemove && <Tweak verb="Remove" subject={label} onClick={onRemove} />}
    </div>
  );
}

function Notes({ id, shape, keys, problems }: FieldProps & { id: string }): JSX.Element {
  const problem = problems.get(placeOf(keys));
  const example = problem && shape.kind !== 'choice' ? exampleOf(shape) : undefined;
  const about = shape.schema.description ?? shape.schema.title;
  return (
    <div id={id} class="notes">
      {typeof about === 'string' && <p class="note prose">{about}</p>}
      {problem && (
        <p class="problem" role="alert">
          <Message text={problem.replace(placeOf(keys), keys.length > 0 ? 'This' : '').replace(/^This: /, '')} />
          {example !== undefined && (
            <>
              {' '}
              For example: <code>{shape.kind === 'text' ? labelOf(example) : JSON.stringify(example)}</code>
            </>
          )}
        </p>
      )}
    </div>
  );
}

/** A button that changes only the form, so a quick second click is meant. */
function Tweak({ verb, subject, onClick }: { verb: string; subject: string; onClick(): void }): JSX.Element {
  return (
    <button
      type="button"
      class="tweak"
      aria-label={`${verb} ${subject}`}
      data-repeats={verb === 'Add an item' || undefined}
      onClick={onClick}
    >
      {verb}
    </button>
  );
}
