import type { JSX } from 'preact';
import { useId } from 'preact/hooks';

interface Props {
  readonly label: string;
  readonly note?: string;
  readonly problem?: string;
  /** It gets the attributes that tie the control to its label and its notes. */
  children(control: { id: string; 'aria-describedby': string; 'aria-invalid': boolean }): JSX.Element;
}

/** A control of the console's own, where `Field` is for one that a schema describes. */
export function Labelled({ label, note, problem, children }: Props): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, 'aria-describedby': `${id}-notes`, 'aria-invalid': problem !== undefined })}
      <div id={`${id}-notes`} class="notes">
        {note && <p class="note">{note}</p>}
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
      </div>
    </div>
  );
}
