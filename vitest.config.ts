import { defineConfig } from 'vitest/config';

// Most tests start real processes, which are slow on a busy machine.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  // By default, `.cts` is left out.
  oxc: { include: /\.c?ts$/ },
  test: {
    // The default leaves a core idle, which is half of a small CI machine.
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: {
          ...patience,
          name: 'node',
          include: ['test/**/*.test.ts'],
          exclude: ['test/services/**', '**/node_modules/**'],
        },
      },
      { extends: true, test: { ...patience, name: 'services', include: ['test/services/**/*.test.ts'] } },
    ],
  },
});
