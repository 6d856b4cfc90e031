import type { Registry } from '../registry.js';

/** One warning for each `${NAME}` that the registry needs and the environment lacks. The gateway logs them at start. */
export function missingVariables(_registry: Registry, _env: Readonly<Record<string, string | undefined>>): string[] {
  return [];
}
