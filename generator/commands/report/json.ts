import type { Verdict } from '../../diagnostics/diagnostic.js';

export function formatJson({ summary: { tools, ...summary }, diagnostics }: Verdict): string {
  return JSON.stringify({ tools, diagnostics, summary }, null, 2);
}
