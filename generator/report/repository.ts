import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';

/** Turns a path in the project into one from the top of its repository, which is where code hosts look it up. */
export function repositoryPaths(root: string): (file: string) => string {
  const top = repositoryTop(root) ?? root;
  return (file) => relative(top, resolve(root, file)).replaceAll(sep, '/');
}

function repositoryTop(directory: string): string | undefined {
  // A GitHub job without git gets its checkout as an archive, which has no `.git`.
  if (existsSync(join(directory, '.git')) || directory === process.env.GITHUB_WORKSPACE) return directory;
  return dirname(directory) === directory ? undefined : repositoryTop(dirname(directory));
}
