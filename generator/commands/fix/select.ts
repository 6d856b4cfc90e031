import type { Edit } from '../../model/edits.js';

/** Two edits that touch could each be right only for the text without the other. Insertions at one place can queue. */
function clash({ span: left }: Edit, { span: right }: Edit): boolean {
  return left.start < right.end && right.start < left.end;
}

const identityOf = ({ span, text }: Edit): string => JSON.stringify([span.start, span.end, text]);

/**
 * Picks the fixes that can be made together, by file. A fix is taken whole or left for a later round, and an edit that
 * several fixes share, such as an import, counts once.
 */
export function selectEdits(fixes: readonly (readonly Edit[])[]): { edits: Map<string, Edit[]>; taken: number } {
  const chosen = new Map<string, Map<string, Edit>>();
  let taken = 0;
  for (const fix of fixes) {
    const fresh = fix.filter((edit) => !chosen.get(edit.span.file)?.has(identityOf(edit)));
    if (fresh.some((edit) => [...(chosen.get(edit.span.file)?.values() ?? [])].some((it) => clash(it, edit)))) continue;
    for (const edit of fresh)
      chosen.set(edit.span.file, (chosen.get(edit.span.file) ?? new Map()).set(identityOf(edit), edit));
    taken++;
  }
  return { edits: new Map(Array.from(chosen, ([file, edits]) => [file, [...edits.values()]])), taken };
}
