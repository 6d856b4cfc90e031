import { dirname, join, relative, sep } from 'node:path';

/** Relative, with forward slashes, so that it reads the same on every machine. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, '/');
}

/** Whether `path` is `directory` itself or lies under it. */
export function isInside(directory: string, path: string): boolean {
  const [inner, outer] = [join(path, sep), join(directory, sep)];
  // On Windows, editors write a drive's letter in lower case, and Node in upper case.
  return sep === '/' ? inner.startsWith(outer) : inner.toLowerCase().startsWith(outer.toLowerCase());
}

/** The path itself, and each folder above it. */
export function ancestorsOf(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...ancestorsOf(dirname(path))];
}
