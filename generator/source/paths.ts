import { join, relative, sep } from 'node:path';

/** Relative, with forward slashes, so that it reads the same on every machine. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, '/');
}

/** Whether `path` is `directory` itself or lies under it. */
export function isInside(directory: string, path: string): boolean {
  return join(path, sep).startsWith(join(directory, sep));
}
