import {
  type Location,
  type SymbolInformation,
  SymbolKind,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import { fieldSpan } from '../../model/entry.js';
import type { Snapshot } from './snapshot.js';

/** Where the `handler` or `tool_id` under the cursor is declared. */
export function definitionsAt(snapshot: Snapshot, at: TextDocumentPositionParams): Location[] {
  const touches = snapshot.touches(at);
  return snapshot.compilation.entries
    .flatMap(({ definition }) => definition.links ?? [])
    .filter(({ from }) => touches(from))
    .map(({ to }) => snapshot.locateSpan(to));
}

export function symbolsMatching(snapshot: Snapshot, query: string): SymbolInformation[] {
  return snapshot.compilation.entries.flatMap((entry) => {
    // Editors filter by the name again, so it must be the one that matched.
    const name = [entry.path, entry.wireName].find((each) => holdsInOrder(each, query));
    if (name === undefined) return [];
    const location = snapshot.locateSpan(fieldSpan(entry, 'id'));
    return { name, kind: SymbolKind.Function, containerName: entry.kind, location };
  });
}

/** The loose match that the protocol asks for. The editor does the ranking. */
function holdsInOrder(name: string, query: string): boolean {
  const lowered = name.toLowerCase();
  let next = 0;
  return [...query.toLowerCase()].every((character) => {
    next = lowered.indexOf(character, next) + 1;
    return next > 0;
  });
}
