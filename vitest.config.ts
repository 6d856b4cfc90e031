import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The files that need a process of their own, because they replace a module or measure memory. */
const ISOLATED = readdirSync(new URL('test', import.meta.url), { recursive: true, encoding: 'utf8' })
  .map((name) => `test/${name.replaceAll('\\', '/')}`)
  .filter((file) => file.endsWith('.test.ts') && !/^test\/services\/|\/node_modules\//.test(file))
  .filter((file) =>
    /\bvi\.(mock|doMock|resetModules)\(|\bmemoryUsage\(/.test(readFileSync(new URL(file, import.meta.url), 'utf8')),
  );

/** With no times from an earlier run, the largest files start first. These are small but slow, and would end last. */
const SLOW = /\/(mailbox\/sqlite|soundness|project-kinds)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    // An isolated file in the middle of the run would end a process that is warm.
    const rank = ({ project, moduleId }: TestSpecification): number =>
      project.name === 'isolated' ? 0 : SLOW.test(moduleId) ? 1 : 2;
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

function project(test: TestProjectInlineConfiguration['test']): TestProjectInlineConfiguration {
  return {
    test: {
      // Many tests start real processes, which are slow on a busy machine.
      testTimeout: 120_000,
      hookTimeout: 120_000,
      setupFiles: ['test/support/setup.ts'],
      // Node itself loads what was built, as it does for users.
      server: { deps: { external: [/\/lib\/(generator|runtime)\//, /\/\.toolwright\//] } },
      ...test,
    },
  };
}

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small CI machine.
    maxWorkers: '100%',
    sequence: { sequencer: SlowFirst },
    projects: [
      project({
        name: 'node',
        include: ['test/**/*.test.ts'],
        exclude: [...ISOLATED, 'test/services/**', '**/node_modules/**'],
        // Files share a process, which loads and warms up TypeScript, Ajv and the MCP clients once.
        isolate: false,
      }),
      project({ name: 'isolated', include: ISOLATED }),
      project({ name: 'services', include: ['test/services/**/*.test.ts'] }),
    ],
  },
});
