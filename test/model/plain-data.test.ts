import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkConflicts } from '../../generator/check/conflicts.js';
import { resolveFindings } from '../../generator/check/resolve.js';
import { byPathThenPlace, Compiler } from '../../generator/compile.js';
import { emit } from '../../generator/emit/emit.js';
import { claimFiles } from '../../generator/frontends/collect.js';
import { KINDS } from '../../generator/kinds/index.js';
import { lower } from '../../generator/lower/lower.js';
import { fixtureSite } from '../frontends/drupal/site.js';
import { LEAN } from '../support/compile.js';
import { createProject, repository } from '../support/project.js';

const cases = join(repository, 'fixtures/cases');
const COPIES = { structuredClone, JSON: (value) => JSON.parse(JSON.stringify(value)) };

const projects = readdirSync(cases).map((name) => [name, join(cases, name, 'input')]);

test.each([...projects, ['drupal', fixtureSite]])('a copy of the model of %s compiles alike', async (name, folder) => {
  const { root } = createProject(LEAN);
  cpSync(folder, root, { recursive: true });
  const compiler = new Compiler({ root, paths: name === 'drupal' ? ['.'] : undefined });
  const { config, diagnostics, files } = await compiler.run('emit');
  const { workspace } = compiler;
  if (!config) return expect(name).toBe('config');

  for (const copy of Object.values(COPIES)) {
    const findings = [];
    const report = (finding) => void findings.push(finding);
    const context = { config, workspace, report };
    const found = copy(await compiler.collector.collect(claimFiles(context), context));
    const entries = found.definitions.flatMap((definition) => {
      const kind = KINDS[definition.kind];
      const earlier = [];
      const lowered = copy(lower(definition, kind, config, (finding) => earlier.push(finding)).entries);
      findings.push(...earlier);
      for (const entry of lowered) kind.check(entry, config, report, earlier);
      return lowered;
    });
    checkConflicts(entries.sort(byPathThenPlace), report);
    KINDS.tool.checkAll(entries, config, report);

    const expected = diagnostics.filter(({ code }) => code !== 'no-tools');
    expect(resolveFindings(copy(findings), { root, workspace, rules: config.rules })).toEqual(expected);
    if (files.size > 0)
      expect([...emit([await KINDS.tool.emit(entries, config, report)], config, found)]).toEqual([...files]);
  }
});
