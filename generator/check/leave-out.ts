import type { Config } from '../config/config.js';
import { catalogue } from '../diagnostics/catalogue/index.js';
import type { Finding } from '../diagnostics/finding.js';
import { quoted } from '../diagnostics/wording.js';
import type { Definition } from '../model/definition.js';
import type { Entry } from '../model/entry.js';

interface Checked {
  readonly entries: Entry[];
  readonly disabled: number;
  readonly findings: readonly Finding[];
}

/**
 * An OpenAPI document is usually someone else's. So an operation whose schemas would fail the build is left out instead,
 * and no fix edits the document.
 */
export function leaveOutIfUnfit({ form, fields, span }: Definition, checked: Checked, config: Config): Checked {
  if (form !== 'openapi') return checked;
  const fault = checked.findings.find(
    ({ code, severity }) =>
      /^(schema-|client-|limit-exceeded)/.test(code) &&
      (severity ?? catalogue[code].severity) === 'error' &&
      (config.rules.get(code)?.level ?? 'error') === 'error',
  );
  if (!fault) return { ...checked, findings: checked.findings.map(({ amendments, edits, ...finding }) => finding) };
  const message = `${quoted(String(fields.id))} is left out (\`${fault.code}\`). ${fault.message}`;
  const finding: Finding = { code: 'operation-unsupported', message, span: fault.span ?? span, entry: fault.entry };
  return { entries: [], disabled: 1, findings: [finding] };
}
