import { FIX_FLAGS, factsOf } from '../../../generator/commands/report/reference.js';
import { catalogue } from '../../../generator/diagnostics/catalogue/index.js';

const CODES = Object.keys(catalogue).sort();

/** The part of docs/diagnostics.md that comes from the catalogue. */
export function referenceMarkdown() {
  const rows = CODES.map((code) => {
    const { summary, fixable } = catalogue[code];
    return `| [\`${code}\`](#${code}) | ${levelOf(code)} | ${fixable ? `\`${FIX_FLAGS[fixable]}\`` : ''} | ${summary.replaceAll('|', '\\|')} |`;
  });
  return [
    ['| Code | Level | Fixed by | Meaning |', '|---|---|---|---|', ...rows].join('\n'),
    ...CODES.map(section),
  ].join('\n\n');
}

function levelOf(code) {
  return catalogue[code].fixed ? 'always an error' : catalogue[code].severity;
}

function section(code) {
  const entry = catalogue[code];
  const facts = [['Level', `${levelOf(code)}.`], ...factsOf(entry)].map(([label, text]) => `- **${label}:** ${text}`);
  const parts = [`### ${code}`, entry.summary, facts.join('\n')];
  if (entry.example) {
    const { wrong, right } = entry.example;
    parts.push(`\`\`\`diff\n${wrong.replace(/^/gm, '- ')}\n${right.replace(/^/gm, '+ ')}\n\`\`\``);
  }
  return parts.join('\n\n');
}
