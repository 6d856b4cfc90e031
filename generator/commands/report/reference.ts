import { UsageError } from '../../../runtime/shared/errors.js';
import type { CatalogueEntry } from '../../diagnostics/catalogue/entry.js';
import { type Code, catalogue, isCode } from '../../diagnostics/catalogue/index.js';
import { didYouMean } from '../../diagnostics/suggest.js';

const CODES = (Object.keys(catalogue) as Code[]).sort();

export const FIX_FLAGS = { safe: '--fix', unsafe: '--fix-unsafe' } as const;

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

export function factsOf({ consequence, fix, fixable, evidence }: CatalogueEntry): [label: string, text: string][] {
  const facts: [string, string][] = [
    ['Effect', consequence],
    ['Fix', fix],
  ];
  if (fixable) facts.push(['Automatic fix', `\`check ${FIX_FLAGS[fixable]}\`, where there is one right answer.`]);
  return evidence ? [...facts, ['Evidence', evidence]] : facts;
}
