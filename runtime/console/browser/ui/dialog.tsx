import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Confirmation } from '../session.js';
import { DOUBLE_PRESS_MS } from './hooks.js';
import { JsonView } from './parts.js';

/** Focus starts on Cancel, and the other button wakes a moment later, so a press meant for something else does no harm. */
export function ConfirmDialog({
  title,
  text,
  value,
  action,
  answer,
}: Confirmation & { answer(isYes: boolean): void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [isAwake, setIsAwake] = useState(false);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    const timer = setTimeout(setIsAwake, DOUBLE_PRESS_MS, true);
    return () => clearTimeout(timer);
  }, []);
  return (
    <dialog
      class="card"
      ref={dialog}
      aria-labelledby="confirmation"
      onClose={({ currentTarget }) => answer(currentTarget.returnValue === 'yes')}
    >
      <h2 id="confirmation">{title}</h2>
      <p>{text}</p>
      {value !== undefined && <JsonView value={value} />}
      <div class="actions">
        <button type="button" autofocus onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        <button
          type="button"
          class="danger"
          aria-disabled={!isAwake}
          onClick={() => isAwake && dialog.current?.close('yes')}
        >
          {action}
        </button>
      </div>
    </dialog>
  );
}
