import type { JSX } from 'preact';
import { shorten } from '../../../shared/errors.js';
import { typedOf } from '../form/editor.js';
import { shapeOf } from '../form/shape.js';
import { useSession } from '../session.js';
import { Badge, Disclosure, JsonView, Time } from '../ui/parts.js';
import { visibleJson } from '../ui/visible-json.js';
import type { Call } from './call.js';
import { CallAsCode, CallBadge, CallView } from './call-view.js';
import { formSchemaOf, typedDelivery } from './delivery.js';
import { argumentsOf } from './request.js';

/** A call in a list. It opens by itself when it has a question. */
export function CallRow({ call }: { call: Call }): JSX.Element {
  const { info, kept, calls } = useSession();
  const { order, startedAt, durationMs, isFromApp, question } = call;
  const { entry, input } = order;
  const fillForm = (): void => {
    kept.set(`form:${entry.path}`, typedOf(shapeOf(formSchemaOf(entry, info)), input));
    kept.set(`delivery:${entry.path}`, typedDelivery(order));
    // Below an App, that form may be on the screen already.
    calls.onChange?.();
  };
  const summary = (
    <>
      <CallBadge call={call} />
      <code class="subject">{entry.path}</code>
      {isFromApp && <Badge>from an App</Badge>}
      <code class="note detail">{shorten(visibleJson(input), 120)}</code>
      <span class="note">
        {durationMs !== undefined && `${durationMs} ms · `}
        <Time at={startedAt} isShort />
      </span>
    </>
  );
  return (
    <Disclosure class="item" summary={summary} opens={question !== undefined}>
      <h3>Arguments</h3>
      <JsonView value={argumentsOf(order)} />
      <h3>Result</h3>
      <CallView call={call} />
      <CallAsCode call={call} />
      <a class="button" href={`#${entry.path}`} onClick={fillForm}>
        Open in the form
      </a>
    </Disclosure>
  );
}
