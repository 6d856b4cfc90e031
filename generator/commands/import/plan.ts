import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Source } from '../../config/config.js';
import { MAX_SOURCE_BYTES } from '../../model/limits.js';
import { encodeWireName, pathOf } from '../../model/names.js';
import { portablePath } from '../../source/paths.js';
import { clashOf } from './clashes.js';
import { changesOf, unlisted } from './drift.js';
import type { Inventory, Known } from './inventory.js';
import { manifestText } from './manifest-text.js';
import { allocateFileName, allocateIds } from './names.js';
import type { Outcome } from './outcome.js';
import type { Remote } from './remote.js';

interface PlanOptions {
  readonly upstream: string;
  /** The folder for new manifests, and the mount that it is under. */
  readonly target: Source;
  /** The names that are already in that folder. */
  readonly fileNames: readonly string[];
  readonly prefix?: string;
  readonly permission?: readonly string[];
  readonly prune?: boolean;
}

/** An outcome, with the text to write where it is `created` or `updated`. */
export interface Step extends Outcome {
  readonly text?: string;
}

/** Decides everything, and writes nothing. */
export function planImport(remote: readonly Remote[], inventory: Inventory, options: PlanOptions): Step[] {
  const { config, known, taken } = inventory;
  const { upstream, target } = options;
  const { prefix, permission } = choicesForNewTools(inventory, options, target.mount);
  const added = remote.filter(({ name }) => !known.has(name));
  const newNames = added.map(({ name }) => name);
  const stems = new Map(added.flatMap((each) => (each.kind === 'resource' ? [[each.name, each.stem]] : [])));
  const ids = allocateIds(newNames, {
    prefix,
    mount: target.mount,
    maxWireNameLength: config.maxWireNameLength,
    wireHyphens: config.wireHyphens,
    taken,
    stems,
  });
  for (const path of Array.from(ids.values(), (id) => pathOf(target.mount, id)))
    taken.add(path).add(encodeWireName(path, config));
  const fileNames = new Set(options.fileNames.map((name) => name.toLowerCase()));
  const listed = remote.flatMap((tool): Step[] => {
    const id = ids.get(tool.name);
    if (id === undefined) return (known.get(tool.name) ?? []).map((each) => revisit(tool, each, inventory, options));
    const clash = clashOf(tool, inventory);
    if (clash) return [clash];
    const fileName = allocateFileName(prefix ? id.replace(`${prefix}/`, '') : id, `.${tool.kind}.yml`, fileNames);
    const file = portablePath(config.root, join(target.path, fileName));
    const text = manifestText(tool, { id, upstream, permission });
    const renaming =
      tool.kind === 'resource' || id === pathOf(prefix, tool.name)
        ? undefined
        : `its name cannot be its id, which is ${id}`;
    const note = [renaming, tool.note].filter(Boolean).join('; ') || undefined;
    return [{ name: tool.name, status: 'created', path: pathOf(target.mount, id), file, note, text }];
  });
  const gone = unlisted(remote, inventory).filter(({ isDisabled }) => !isDisabled);
  return [...listed.map(withinLimit), ...gone.map((each) => retire(each, options))];
}

type Choices = Pick<PlanOptions, 'prefix' | 'permission'>;

/** Where a flag is left out, a new entry is placed and guarded as the earlier imports were, if they all agree. */
export function choicesForNewTools({ known, all }: Inventory, given: Choices, mount?: string): Choices {
  const untouchedIn = (list: readonly Known[]) =>
    list.flatMap(({ name, untouched }) => (untouched ? { name, ...untouched } : []));
  const ofKind = untouchedIn([...known.values()].flat());
  // The first entries of a kind join those of the others.
  const earlier = ofKind.length > 0 ? ofKind : untouchedIn(all);
  const agreed = <T>(values: T[]): T | undefined =>
    values.every((value) => isDeepStrictEqual(value, values[0])) ? values[0] : undefined;
  // An id that was altered does not show where its prefix ends.
  const prefixes = all.flatMap(({ kind, name, untouched }) => {
    // A resource's id has no `/` but its prefix's.
    const end = kind === 'resource' ? untouched?.id.split('/').at(-1) : name;
    return untouched && end && `/${untouched.id}`.endsWith(`/${end}`)
      ? [untouched.id.slice(0, -end.length).slice(0, -1) || undefined]
      : [];
  });
  const usual = agreed(prefixes);
  // A prefix is a path, and the mount already supplies its start. New tools still join those imported before.
  const repeatsMount = mount !== undefined && given.prefix !== usual && `${given.prefix}/`.startsWith(`${mount}/`);
  return {
    prefix: repeatsMount && given.prefix ? given.prefix.slice(mount.length + 1) || undefined : (given.prefix ?? usual),
    permission: given.permission ?? agreed(earlier.map(({ permission }) => permission)),
  };
}

function revisit(tool: Remote, known: Known, { config }: Inventory, options: PlanOptions): Step {
  const { name, path, file, untouched } = known;
  if (known.isDisabled) return { name, status: 'disabled', file };
  const changes = known.entry && changesOf(tool, known.entry, config);
  const common = { name, path, file, changes };
  if (untouched) {
    const text = manifestText(tool, { ...untouched, permission: options.permission ?? untouched.permission });
    const isCurrent = text === untouched.text.replaceAll('\r\n', '\n');
    return isCurrent ? { ...common, status: 'unchanged' } : { ...common, status: 'updated', note: tool.note, text };
  }
  if (known.entry && known.entry.definition.form !== 'manifest') {
    const note = known.lacksUpstream ? `to serve it, give its source \`upstream: ${options.upstream}\`` : undefined;
    return { ...common, status: 'defined', note };
  }
  return { ...common, status: 'edited', note: 'left alone' };
}

function retire({ name, path, file, untouched }: Known, { prune }: PlanOptions): Step {
  if (untouched && prune) return { name, status: 'deleted', path, file };
  const note = `the upstream does not list it; ${untouched ? '--prune deletes the file' : 'left alone'}`;
  return { name, status: 'removed', path, file, note };
}

function withinLimit(step: Step): Step {
  if (Buffer.byteLength(step.text ?? '') <= MAX_SOURCE_BYTES) return step;
  return { name: step.name, status: 'skipped', note: 'its manifest would be over the limit of 2 MB a source file' };
}
