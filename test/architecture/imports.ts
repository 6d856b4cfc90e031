import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { repository } from '../support/project.js';

/** Every import in the source. `to` is a file of the repository or a package. */
export const imports = ['generator', 'runtime']
  .flatMap((top) => readdirSync(join(repository, top), { recursive: true }).map((name) => `${top}/${name}`))
  .filter((file) => file.endsWith('.ts'))
  .flatMap((from) =>
    [
      ...readFileSync(join(repository, from), 'utf8').matchAll(
        /^(?:import|export)( type)?[^;'=]*? from '(.*?)'|\bimport\('(.*?)'\)/gm,
      ),
    ].map(([, isType, fixed, dynamic]) => {
      const specifier = fixed ?? dynamic;
      const to = specifier.startsWith('.')
        ? relative(repository, join(repository, dirname(from), specifier)).replace(/\.js$/, '.ts')
        : specifier;
      return { from, to, isEager: !isType && !dynamic };
    }),
  );

export const between = (from, to) => imports.filter((edge) => from.test(edge.from) && to.test(edge.to));

export function loadedBy(entry) {
  const loaded = new Set([entry]);
  for (const file of loaded) for (const { from, to, isEager } of imports) if (from === file && isEager) loaded.add(to);
  return [...loaded];
}

export const packagesOf = (entry) => loadedBy(entry).filter((name) => !/^(node:|.*\.ts$)/.test(name));

/** The folders that lie on a circle of imports, type-only and late ones included. `folderOf` may leave a file out. */
export function foldersOnCircles(folderOf) {
  const edges = imports
    .map(({ from, to }) => [folderOf(from), folderOf(to)])
    .filter(([from, to]) => from && to && from !== to);
  return [...new Set(edges.map(([from]) => from))].filter((start) => {
    const reached = new Set(edges.filter(([from]) => from === start).map(([, to]) => to));
    for (const folder of reached) for (const [from, to] of edges) if (from === folder) reached.add(to);
    return reached.has(start);
  });
}
