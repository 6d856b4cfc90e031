import { createHash } from 'node:crypto';

/** Equal for equal lists, in every process. */
export function versionOfList(...parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest('base64url').slice(0, 16);
}
