import { catalogue, isCode } from '../../diagnostics/catalogue/index.js';
import type { Position, Verdict } from '../../diagnostics/diagnostic.js';
import { repositoryPaths } from './repository.js';
import { positionOf } from './words.js';

// GitHub refuses a whole log if one result has no location, so the project's own problems point at its package.json.
const WHOLE_PROJECT: Position = { file: 'package.json', line: 1, column: 1, endLine: 1, endColumn: 1 };

export function formatSarif({ root, diagnostics, summary }: Verdict): string {
  const pathOf = repositoryPaths(root);
  const locationOf = ({ file, line, column, endLine, endColumn }: Position): object => ({
    physicalLocation: {
      artifactLocation: { uri: pathOf(file).split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
      region: { startLine: line, startColumn: column, endLine, endColumn },
    },
  });
  const codes = [...new Set(diagnostics.map((diagnostic) => diagnostic.code))].sort();
  const results = diagnostics.map((diagnostic) => ({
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
  const runs = [{ tool, columnKind: 'utf16CodeUnits', results, properties: summary }];
  return JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs }, null, 2);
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
