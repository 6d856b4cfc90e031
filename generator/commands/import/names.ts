import { idProblem, MAX_ID_LENGTH, repairId } from '../../config/ids.js';
import { encodeWireName, type NameSettings, pathOf, RESERVED_PREFIX, shortHash } from '../../model/names.js';

interface IdRules extends NameSettings {
  readonly prefix?: string;
  readonly mount?: string;
  /** The paths and wire names that the project already has. */
  readonly taken: Iterable<string>;
  /** What to make an id from, for a name that is none, such as a URI. */
  readonly stems?: ReadonlyMap<string, string>;
}

/** An id for each remote name. A name that is a valid id keeps it, unless its path or wire name is taken. */
export function allocateIds(names: readonly string[], rules: IdRules): Map<string, string> {
  const taken = new Set(rules.taken);
  const ids = new Map<string, string>();
  const wireNameOf = (id: string): string => encodeWireName(pathOf(rules.mount, id), rules);
  // Under a mount, the start of the wire name is the mount's doing, and no id could mend it.
  const isReserved = (id: string): boolean => !rules.mount && wireNameOf(id).startsWith(RESERVED_PREFIX);
  const claim = (name: string, id: string): boolean => {
    const claims = [pathOf(rules.mount, id), wireNameOf(id)];
    if (idProblem(id) || isReserved(id) || claims.some((each) => taken.has(each))) return false;
    for (const each of claims) taken.add(each);
    ids.set(name, id);
    return true;
  };
  // Names that need no change go first, so that a repaired name never takes the id of one.
  for (const name of names.filter((each) => rules.stems?.has(each) || !claim(each, pathOf(rules.prefix, each)))) {
    const plain = (rules.stems?.get(name)?.replace(/[\s/:]+/g, '_') ?? name).normalize('NFKD').replace(/\p{M}/gu, '');
    const stem = repairId(plain.slice(0, MAX_ID_LENGTH)) || `tool_${shortHash(name)}`;
    let id = pathOf(rules.prefix, stem);
    if (isReserved(`${id}_`)) id = `remote_${id}`;
    if (plain.length <= MAX_ID_LENGTH && claim(name, id)) continue;
    // A hash and not a count, so that the id does not depend on the order in which tools appear.
    const head = id.slice(0, MAX_ID_LENGTH - 9);
    let salt = '';
    while (!claim(name, `${head}_${shortHash(name + salt)}`)) salt += '+';
  }
  return ids;
}

/**
 * One name in a folder, for a file or a folder, that every common file system accepts and that discovery does not skip.
 * `taken` holds lower-case names, since some disks ignore case.
 */
export function allocateFileName(text: string, extension: string, taken: Set<string>): string {
  const flat = text.replaceAll('/', '__').replace(/[^\w.-]|^\.|\.$/g, '_');
  const stem = flat.replace(/^(?:con|prn|aux|nul|com\d|lpt\d|vendor|node_modules)(?=\.|$)/i, '$&_');
  let name = stem + extension;
  for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}-${count}${extension}`;
  taken.add(name.toLowerCase());
  return name;
}
