import { catalogue, isCode } from '../../diagnostics/catalogue/index.js';
import { count } from '../../diagnostics/count.js';
import type { Diagnostic, Position, Verdict } from '../../diagnostics/diagnostic.js';
import { repositoryPaths } from './repository.js';
import { errorsFirst, positionOf, WHOLE_PROJECT } from './words.js';

// GitHub shows only so many results of a run, and refuses the whole log past the second limit.
const MAX_SHOWN = 5000;
const MAX_RESULTS = 25_000;

export function formatSarif({ root, diagnostics, summary }: Verdict): string {
  const pathOf = repositoryPaths(root);
  const locationOf = ({ file, line, column, endLine, endColumn }: Position): object => ({
    physicalLocation: {
      artifactLocation: { uri: pathOf(file).split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
      region: { startLine: line, startColumn: column, endLine, endColumn },
    },
  });
  const codes = [...new Set(diagnostics.map((diagnostic) => diagnostic.code))].sort();
  const results = errorsFirst(diagnostics)
    .slice(0, MAX_RESULTS)
    .map((diagnostic) => ({
      ruleId: diagnostic.code,
      ruleIndex: codes.indexOf(diagnostic.code),
      level: diagnostic.severity,
      message: plainMessage(`${diagnostic.message}\n${diagnostic.hint}`),
      locations: [locationOf(positionOf(diagnostic) ?? WHOLE_PROJECT)],
      relatedLocations: diagnostic.related.map((related, id) => ({
        id,
        ...locationOf(related),
        message: plainMessage(related.message),
      })),
    }));
  const tool = { driver: { name: 'Toolwright', rules: codes.map(ruleOf) } };
  const runs = [
    { tool, columnKind: 'utf16CodeUnits', results, invocations: overflowOf(diagnostics), properties: summary },
  ];
  return JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs }, null, 2);
}

function overflowOf(diagnostics: readonly Diagnostic[]): object[] | undefined {
  if (diagnostics.length <= MAX_SHOWN) return undefined;
  const omitted = errorsFirst(diagnostics).slice(MAX_RESULTS);
  const errors = omitted.filter(({ severity }) => severity === 'error').length;
  const text =
    `There are ${count(diagnostics.length, 'finding')}, and GitHub shows ${count(MAX_SHOWN, 'result')}, errors first.` +
    (omitted.length > 0
      ? ` This log leaves out ${count(errors, 'error')} and ${count(omitted.length - errors, 'warning')}.`
      : '');
  return [{ executionSuccessful: true, toolExecutionNotifications: [{ level: 'warning', message: { text } }] }];
}

function ruleOf(code: string): object {
  if (!isCode(code)) return { id: code };
  const { summary, consequence, fix, evidence, severity } = catalogue[code];
  return {
    id: code,
    shortDescription: { text: summary },
    fullDescription: { text: `${summary} ${consequence}` },
    help: { text: evidence ? `${fix}\n${evidence}` : fix },
    defaultConfiguration: { level: severity },
  };
}

/** SARIF reads `[text](target)` as a link and `{0}` as a placeholder, even in plain text. */
function plainMessage(text: string): { text: string } {
  return { text: text.replaceAll('](', '\\](').replace(/\{(\d+)\}/g, '{{$1}}') };
}
