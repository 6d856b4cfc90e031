// Runs before each test file. The next file uses the same process, and must find it as this one did.
import { afterAll, vi } from 'vitest';
import { cleanUpFile } from './clean-up.js';

// Each project whose registry is loaded adds an `exit` listener, which removes its bundle.
process.setMaxListeners(0);

afterAll(async () => {
  vi.useRealTimers().unstubAllEnvs().unstubAllGlobals().restoreAllMocks();
  // Loading a generated registry turns this on, and it slows every later import.
  process.setSourceMapsEnabled(false);
  await cleanUpFile();
});
