import { UsageError } from '../../runtime/errors.js';
import type { CatalogueEntry } from '../diagnostics/catalogue/entry.js';
import { type Code, catalogue, isCode } from '../diagnostics/catalogue/index.js';
import { didYouMean } from '../diagnostics/suggest.js';

const CODES = (Object.keys(catalogue) as Code[]).sort();

/** What `toolwright explain` prints: one code's entry or, without a code, the index. */
export function explain(code: string | undefined, json: boolean): string {
  if (code !== undefined && !isCode(code)) {
    const advice = didYouMean(code, CODES) ?? '`toolwright explain` lists them all.';
    throw new UsageError(`There is no diagnostic \`${code}\`. ${advice}`);
  }
  if (json) return JSON.stringify(code ? recordOf(code) : CODES.map(recordOf), null, 2);
  return code ? explanation(code) : index();
}

function recordOf(code: Code): object {
  return { code, fixed: false, ...catalogue[code] };
}

function index(): string {
  const width = Math.max(...CODES.map((code) => code.length));
  return CODES.map(
    (code) => `${code.padEnd(width)}  ${catalogue[code].severity.padEnd(7)}  ${catalogue[code].summary}`,
  ).join('\n');
}

function explanation(code: Code): string {
  const entry = catalogue[code];
  const { severity, fixed, summary, example } = entry;
  const indent = (text: string): string => text.replace(/^/gm, '    ');
  return [
    `${severity}[${code}]: ${summary}`,
    factsOf(entry)
      .map(([label, text]) => `${label}: ${text}`)
      .join('\n'),
    ...(example ? [`Wrong:\n${indent(example.wrong)}`, `Right:\n${indent(example.right)}`] : []),
    fixed
      ? 'This error cannot be lowered.'
      : `To change its level, set \`rules: { ${code}: off }\` (or \`warning\`, \`error\`) in toolwright.config.yml.\n` +
        `To excuse some tools, set \`rules: { ${code}: { except: [path/of/tool] } }\`.`,
  ].join('\n\n');
}

function factsOf({ consequence, fix, evidence }: CatalogueEntry): [label: string, text: string][] {
  const facts: [string, string][] = [
    ['Effect', consequence],
    ['Fix', fix],
  ];
  return evidence ? [...facts, ['Evidence', evidence]] : facts;
}

/** The part of docs/diagnostics.md that comes from the catalogue. */
export function referenceMarkdown(): string {
  const rows = CODES.map((code) => {
    const { summary } = catalogue[code];
    return `| [\`${code}\`](#${code}) | ${levelOf(code)} | ${summary.replaceAll('|', '\\|')} |`;
  });
  return [['| Code | Level | Meaning |', '|---|---|---|', ...rows].join('\n'), ...CODES.map(section)].join('\n\n');
}

function levelOf(code: Code): string {
  return catalogue[code].fixed ? 'always an error' : catalogue[code].severity;
}

function section(code: Code): string {
  const entry = catalogue[code];
  const facts = [['Level', `${levelOf(code)}.`], ...factsOf(entry)].map(([label, text]) => `- **${label}:** ${text}`);
  const parts = [`### ${code}`, entry.summary, facts.join('\n')];
  if (entry.example) {
    const { wrong, right } = entry.example;
    parts.push(`\`\`\`diff\n${wrong.replace(/^/gm, '- ')}\n${right.replace(/^/gm, '+ ')}\n\`\`\``);
  }
  return parts.join('\n\n');
}
