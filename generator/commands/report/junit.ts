import type { Diagnostic, Verdict } from '../../diagnostics/diagnostic.js';
import { codePointName, makeVisible } from '../../diagnostics/invisible.js';
import { createCounter, identityOf } from './identity.js';
import { repositoryPaths } from './repository.js';
import { detailsOf, errorsFirst, summaryLine } from './words.js';

/** One test case for each diagnostic: an error fails, and a warning is skipped, since it does not fail the run. */
export function formatJunit(verdict: Verdict): string {
  const pathOf = repositoryPaths(verdict.root);
  const occurrence = createCounter();
  const testCase = (diagnostic: Diagnostic): string[] => {
    const { code, message, severity, file, line, column } = diagnostic;
    // Readers keep one case for each name, and follow a name from run to run.
    const nth = occurrence(identityOf(diagnostic));
    const name = `${code}: ${message}${nth > 1 ? ` (${nth})` : ''}`;
    const element = severity === 'error' ? 'failure' : 'skipped';
    const place = file === undefined ? [] : [`${pathOf(file)}:${line}:${column}`];
    const text = [...place, ...detailsOf(diagnostic, pathOf)].map(escapeXml).join('\n');
    return [
      `    <testcase${attributes({ classname: file === undefined ? 'project' : pathOf(file), name })}>`,
      `      <${element}${attributes({ type: code, message })}>${text}</${element}>`,
      '    </testcase>',
    ];
  };
  const { diagnostics } = verdict;
  const failures = diagnostics.filter(({ severity }) => severity === 'error').length;
  const totals = { name: 'Toolwright', tests: diagnostics.length || 1, failures, errors: 0 };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    `  <testsuite${attributes({ ...totals, skipped: diagnostics.length - failures })}>`,
    // Some readers take a report without any case for a broken one.
    ...(diagnostics.length > 0
      ? errorsFirst(diagnostics).flatMap(testCase)
      : ['    <testcase classname="project" name="check"/>']),
    `    <system-out>${escapeXml(summaryLine(verdict))}</system-out>`,
    '  </testsuite>',
    '</testsuites>',
  ].join('\n');
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeXml(String(value))}"`)
    .join('');
}

/** XML cannot hold most control characters, nor U+FFFE and U+FFFF, even as references. */
function escapeXml(text: string): string {
  return makeVisible(text)
    .replace(/[\ufffe\uffff]/g, (character) => `<${codePointName(character)}>`)
    .replace(/[<>&"\t]/g, (character) => `&#${character.charCodeAt(0)};`);
}
