import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resolveFindings } from '../../generator/check/resolve.js';
import { applyCompilation } from '../../generator/commands/generate.js';
import { Workspace } from '../../generator/source/workspace.js';
import { temporaryDirectory } from '../support/project.js';

test("a finding's edits reach the compiler's diagnostic, and stay out of the public one", () => {
  const root = temporaryDirectory();
  const span = { file: join(root, 'a.tool.yml'), start: 0, end: 2 };
  const edits = [{ span, text: 'id' }];
  const finding = { code: 'definition-invalid', message: '`di` is not a known key.', span };
  const resolve = (found) => resolveFindings([found], { root, workspace: new Workspace() });
  const diagnostics = resolve({ ...finding, edits });
  expect(diagnostics[0].edits).toEqual(edits);
  expect(applyCompilation({ root, diagnostics }).diagnostics).toStrictEqual([
    { ...resolve(finding)[0], fixable: 'safe' },
  ]);
});
