import { DiagnosticSeverity, type Diagnostic as EditorDiagnostic, type Location } from 'vscode-languageserver';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { positionOf } from '../report/words.js';
import { configFileIn } from './roots.js';
import type { Snapshot } from './snapshot.js';

export interface Shown {
  readonly uri: string;
  readonly shown: EditorDiagnostic;
  readonly diagnostic: Diagnostic;
}

/** A project's diagnostics in the editor's terms. */
export function shownDiagnostics(snapshot: Snapshot): Shown[] {
  return snapshot.compilation.diagnostics.flatMap((diagnostic) => {
    const { code, severity, message, hint, related } = diagnostic;
    const position = positionOf(diagnostic);
    const location = position ? snapshot.locatePlace(position) : locateProject(snapshot);
    if (!location) return [];
    const shown = {
      range: location.range,
      severity: severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
      source: 'toolwright',
      code,
      message: hint ? `${message}\n${hint}` : message,
      relatedInformation: related.map((other) => ({ message: other.message, location: snapshot.locatePlace(other) })),
    };
    return { uri: location.uri, shown, diagnostic };
  });
}

/** An editor has no place for a problem of the whole project. A folder with no configuration and no entry is none. */
function locateProject(snapshot: Snapshot): Location | undefined {
  const { root, entries } = snapshot.compilation;
  const file = configFileIn(snapshot.workspace, root) ?? entries[0]?.definition.span.file;
  return file === undefined ? undefined : snapshot.locateSpan({ file, start: 0, end: 0 });
}
