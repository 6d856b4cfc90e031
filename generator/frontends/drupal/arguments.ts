import { type Declared, outlineOf } from './library.js';
import type { Entry, PhpArray } from './php/values.js';
import type { Site } from './site.js';

export type Arguments = ReadonlyMap<string, Entry>;

export function constructorOf(className: string, { library }: Site): Declared | undefined {
  const declaration = library.find(className) ?? outlineOf(className);
  return declaration && library.declarations(declaration, '__construct')[0];
}

/** A constructor's arguments by name, however they were given. Of two for one parameter, the first counts. */
export function bindArguments(className: string, args: PhpArray, site: Site): Arguments {
  const parameters = constructorOf(className, site)?.method.arguments ?? [];
  // A name that only another release has is reported, but still means what it says.
  const outline = outlineOf(className);
  const usual = (outline && site.library.declarations(outline, '__construct')[0]?.method.arguments) ?? [];
  const names = [...parameters, ...usual].map(({ name }) => name.name);
  const bound = new Map<string, Entry>();
  for (const [key, entry] of args.entries) {
    const name = typeof key === 'string' ? key : parameters[Number(key)]?.name.name;
    if (name !== undefined && names.includes(name) && !bound.has(name)) bound.set(name, entry);
  }
  return bound;
}
