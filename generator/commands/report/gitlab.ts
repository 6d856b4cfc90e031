import { createHash } from 'node:crypto';
import type { Verdict } from '../../diagnostics/diagnostic.js';
import { makeVisible } from '../../diagnostics/invisible.js';
import { createCounter, identityOf } from './identity.js';
import { repositoryPaths } from './repository.js';
import { errorsFirst, positionOf, WHOLE_PROJECT } from './words.js';

/** A Code Quality report. GitLab compares fingerprints between branches, and shows only one issue for each. */
export function formatGitlab({ root, diagnostics }: Verdict): string {
  const pathOf = repositoryPaths(root);
  const occurrence = createCounter();
  const issues = errorsFirst(diagnostics).map((diagnostic) => {
    const { file, line, endLine } = positionOf(diagnostic) ?? WHOLE_PROJECT;
    const identity = identityOf({ ...diagnostic, file: pathOf(file) });
    return {
      description: makeVisible(`${diagnostic.message} ${diagnostic.hint.replace(/\s*\n\s*/g, ' ')}`),
      check_name: diagnostic.code,
      fingerprint: createHash('sha256')
        .update(identity + occurrence(identity))
        .digest('hex'),
      severity: diagnostic.severity === 'error' ? 'critical' : 'minor',
      location: { path: pathOf(file), lines: { begin: line, end: endLine } },
    };
  });
  return JSON.stringify(issues, null, 2);
}
