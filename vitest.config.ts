import { defineConfig } from 'vitest/config';

// Most tests start real processes, which are slow on a busy machine.
const patience = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...patience,
          name: 'node',
          include: ['test/**/*.test.ts'],
          exclude: ['test/services/**', '**/node_modules/**'],
        },
      },
      { test: { ...patience, name: 'services', include: ['test/services/**/*.test.ts'] } },
    ],
  },
});
