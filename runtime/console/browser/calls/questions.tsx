// What a handler asks in the middle of a call. The user stands in for the client, and for its model too.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { isObject, type JsonObject } from '../../../shared/json.js';
import { draftMembers } from '../form/draft.js';
import { EditorFields, type Typed, useEditor } from '../form/editor.js';
import { shapeOf } from '../form/shape.js';
import { useKept } from '../session.js';
import { JsonView, Note, TextView } from '../ui/parts.js';
import type { Question } from './call.js';
import { Messages } from './results.js';

const SAMPLE_SCHEMA = {
  type: 'object',
  properties: { reply: { type: 'string', description: 'What the model would say.' } },
  required: ['reply'],
};

const ROOTS_SCHEMA = {
  type: 'object',
  properties: { roots: { type: 'array', items: { type: 'string', examples: ['file:///srv/project'] } } },
  required: ['roots'],
};

export function QuestionView({ question }: { question: Question }): JSX.Element {
  const { method, params, answer } = question;
  if (method === 'sampling/createMessage') {
    const reply = ({ reply: text = '' }: JsonObject): void =>
      answer({
        role: 'assistant',
        content: { type: 'text', text },
        model: 'typed-in-the-console',
        stopReason: 'endTurn',
      });
    return (
      <Asking title="A question for the model" question={question} schema={SAMPLE_SCHEMA} onAnswer={reply}>
        {typeof params.systemPrompt === 'string' && <TextView text={params.systemPrompt} />}
        <Messages messages={params.messages} />
      </Asking>
    );
  }
  if (method === 'roots/list') {
    const list = ({ roots }: JsonObject): void => answer({ roots: (roots as string[]).map((uri) => ({ uri })) });
    return (
      <Asking title="A request for roots" question={question} schema={ROOTS_SCHEMA} onAnswer={list}>
        <p>Name the folders that a client would let this server work in, as file:// URIs.</p>
      </Asking>
    );
  }
  if (method !== 'elicitation/create') return <JsonView value={{ method, params }} />;
  const schema = isObject(params.requestedSchema) ? params.requestedSchema : undefined;
  const accept = (content: JsonObject): void => answer({ action: 'accept', ...(schema && { content }) });
  return (
    <Asking title="A question for you" question={question} schema={schema} onAnswer={accept} mayRefuse>
      <p class="prose">{String(params.message ?? '')}</p>
      {params.mode === 'url' && <OutsideLink url={String(params.url)} />}
    </Asking>
  );
}

/** The whole address is shown, and nothing opens until the user clicks. Only the web's own schemes become a link. */
export function OutsideLink({ url }: { url: string }): JSX.Element {
  const link = URL.canParse(url) ? new URL(url) : undefined;
  return (
    <>
      <TextView text={url} />
      {link && /^https?:$/.test(link.protocol) ? (
        <a class="button" href={link.href} target="_blank" rel="noopener noreferrer">
          Open {link.host} in a new tab
        </a>
      ) : (
        <Note>This is not a web address, so the console does not open it.</Note>
      )}
    </>
  );
}

function Asking(props: {
  title: string;
  question: Question;
  schema?: JsonObject;
  mayRefuse?: boolean;
  children: ComponentChildren;
  onAnswer(content: JsonObject): void;
}): JSX.Element {
  const { title, question, schema, mayRefuse, children, onAnswer } = props;
  const [prefilled] = useState(() => withDefaults(schema ?? {}));
  const editor = useEditor(schema ?? {}, ...useKept(`question:${question.id}`, prefilled));
  const form = useRef<HTMLFormElement>(null);
  // On the form and not in a field, so that keys which were meant for something else answer nothing.
  useEffect(() => form.current?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    const content = editor.read(true);
    if (content) onAnswer(content);
  };
  return (
    <form class="question stack" aria-label={title} ref={form} tabIndex={-1} onSubmit={submit}>
      <h3>{title}</h3>
      {children}
      {schema && <EditorFields editor={editor} />}
      <div class="actions">
        <button type="submit" class="primary">
          {schema ? 'Answer' : 'Continue'}
        </button>
        {mayRefuse && (
          <>
            <button type="button" onClick={() => question.answer({ action: 'decline' })}>
              Decline
            </button>
            <button type="button" onClick={() => question.answer({ action: 'cancel' })}>
              Dismiss
            </button>
          </>
        )}
      </div>
    </form>
  );
}

/** In an answer, filling in the defaults is the client's job. */
function withDefaults(schema: JsonObject): Typed {
  const shape = shapeOf(schema);
  const members = shape.kind === 'object' ? shape.members() : [];
  const defaults = members.flatMap(({ name, shape: { schema: own } }) =>
    'default' in own ? [[name, own.default]] : [],
  );
  return { draft: { members: draftMembers(shape, Object.fromEntries(defaults)).members } };
}
