import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { isObject, type Json, type JsonObject } from '../../../shared/json.js';
import { Switcher } from '../ui/parts.js';
import { type Draft, draftMembers, draftOf, type Problems, placeProblems, readDraft } from './draft.js';
import { type Complete, Field, Members } from './field.js';
import { type Shape, shapeOf } from './shape.js';

/** All that the user has typed. Its owner keeps it, so that it outlives the form on the screen. */
export interface Typed {
  readonly isRaw?: boolean;
  readonly draft?: Draft;
  readonly raw?: Draft;
}

export interface Editor {
  readonly shape: Shape;
  readonly typed: Typed;
  readonly isRaw: boolean;
  readonly problems: Problems;
  readonly element: RefObject<HTMLDivElement | null>;
  /** Undefined once the user has been shown what to correct. */
  read(isStrict?: boolean): JsonObject | undefined;
  /** What has been typed so far, as far as it can be read. */
  peek(): Json | undefined;
  /** Puts the gateway's refusal beside the fields that it names. False if it names none. */
  explain(message: string): boolean;
  edit(draft: Draft, place: string): void;
  setRaw(isRaw: boolean): void;
}

const RAW: Shape = { kind: 'json', schema: { type: 'object' } };
const NONE: Problems = new Map();

/** An object, edited as a form or as JSON. Switching carries it over, or is refused if it would change anything. */
export function useEditor(schema: JsonObject, typed: Typed, setTyped: (typed: Typed) => void): Editor {
  const shape = useMemo(() => shapeOf(schema), [JSON.stringify(schema)]);
  const isRaw = typed.isRaw ?? shape.kind === 'json';
  const [problems, setProblems] = useState(NONE);
  const [complaints, setComplaints] = useState(0);
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    element.current?.querySelector<HTMLElement>('[aria-invalid="true"], [data-invalid="true"]')?.focus();
  }, [complaints]);

  const complain = (found: Problems): undefined => {
    setProblems(found);
    setComplaints((count) => count + 1);
  };
  const reading = (isStrict?: boolean) =>
    isRaw ? readDraft(RAW, typed.raw ?? {}) : readDraft(shape, typed.draft ?? {}, isStrict);
  const read: Editor['read'] = (isStrict) => {
    const { value = {}, problems: found } = reading(isStrict);
    if (found.size > 0) return complain(found);
    if (!isObject(value)) return complain(new Map([['', 'This must be an object, such as {"name": "value"}.']]));
    setProblems(NONE);
    return value;
  };

  return {
    ...{ shape, typed, isRaw, problems, element, read },
    peek: () => reading().value,
    explain(message) {
      const found = isRaw ? new Map([['', message]]) : placeProblems(message, reading().places);
      complain(found);
      return found.size > 0;
    },
    edit(draft, place) {
      setTyped({ ...typed, [isRaw ? 'raw' : 'draft']: draft });
      // The problems inside a part go too, since a list's items may have moved.
      const inside = ['.', '['].map((next) => place.slice(0, -1) + next);
      setProblems(new Map([...problems].filter(([at]) => at !== place && !inside.some((each) => at.startsWith(each)))));
    },
    setRaw(wantsRaw) {
      const value = wantsRaw === isRaw ? undefined : read();
      if (!value) return;
      const next = typedOf(shape, value, wantsRaw);
      if (next.isRaw === wantsRaw) return setTyped(next);
      const names = draftMembers(shape, value).unheld.map((name) => JSON.stringify(name));
      const subject = shape.kind === 'object' ? `what is given for ${names.join(', ')}` : 'this';
      complain(new Map([['', `The form cannot hold ${subject}. Change that, or go on from here.`]]));
    },
  };
}

/** As a form if the form can hold the value, and otherwise as JSON. */
export function typedOf(shape: Shape, value: JsonObject, wantsRaw = false): Typed {
  const isEmpty = Object.keys(value).length === 0;
  const draft = wantsRaw || shape.kind === 'json' ? undefined : isEmpty ? {} : draftOf(shape, value);
  return draft ? { isRaw: false, draft } : { isRaw: true, raw: { text: JSON.stringify(value, null, 2) } };
}

export function EditorSwitch({ editor }: { editor: Editor }): JSX.Element {
  return (
    <Switcher
      label="Edit as"
      options={['Form', 'JSON']}
      chosen={editor.isRaw ? 'JSON' : 'Form'}
      onChoose={(option) => editor.setRaw(option === 'JSON')}
    />
  );
}

export function EditorFields({ editor, complete }: { editor: Editor; complete?: Complete }): JSX.Element {
  const { typed, isRaw, problems, element, edit } = editor;
  const shape = isRaw ? RAW : editor.shape;
  const draft = (isRaw ? typed.raw : typed.draft) ?? {};
  const props = { draft, problems, complete, keys: [], label: 'Arguments', isRequired: false, onChange: edit };
  return (
    <div class="fields" ref={element}>
      {shape.kind === 'object' ? <Members {...props} shape={shape} /> : <Field {...props} shape={shape} />}
    </div>
  );
}
