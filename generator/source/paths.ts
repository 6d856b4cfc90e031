import { relative, sep } from 'node:path';

/** Relative, with forward slashes, so that it reads the same on every machine. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, '/');
}
