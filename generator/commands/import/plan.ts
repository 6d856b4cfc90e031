import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Source } from '../../config/config.js';
import { MAX_SOURCE_BYTES } from '../../model/limits.js';
import { pathOf } from '../../model/names.js';
import { portablePath } from '../../source/paths.js';
import { changesOf, unlisted } from './drift.js';
import type { Inventory, Known } from './inventory.js';
import { manifestText } from './manifest-text.js';
import { allocateFileName, allocateIds } from './names.js';
import type { Outcome } from './outcome.js';
import type { RemoteTool } from './remote-tools.js';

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
export function planImport(remote: readonly RemoteTool[], inventory: Inventory, options: PlanOptions): Step[] {
  const { config, known, taken } = inventory;
  const { upstream, target } = options;
  const { prefix, permission } = choicesForNewTools(inventory, options, target.mount);
  const newNames = remote.map(({ name }) => name).filter((name) => !known.has(name));
  const ids = allocateIds(newNames, {
    prefix,
    mount: target.mount,
    maxWireNameLength: config.maxWireNameLength,
    wireHyphens: config.wireHyphens,
    taken,
  });
  const fileNames = new Set(options.fileNames.map((name) => name.toLowerCase()));
  const listed = remote.flatMap((tool): Step[] => {
    const id = ids.get(tool.name);
    if (id === undefined) return (known.get(tool.name) ?? []).map((each) => revisit(tool, each, inventory, options));
    const fileName = allocateFileName(prefix ? id.replace(`${prefix}/`, '') : id, '.tool.yml', fileNames);
    const file = portablePath(config.root, join(target.path, fileName));
    const text = manifestText(tool, { id, upstream, permission });
    const renaming = id === pathOf(prefix, tool.name) ? undefined : `its name cannot be its id, which is ${id}`;
    const note = [renaming, tool.note].filter(Boolean).join('; ') || undefined;
    return [{ name: tool.name, status: 'created', path: pathOf(target.mount, id), file, note, text }];
  });
  const gone = unlisted(remote, inventory).filter(({ isDisabled }) => !isDisabled);
  return [...listed.map(withinLimit), ...gone.map((each) => retire(each, options))];
}

type Choices = Pick<PlanOptions, 'prefix' | 'permission'>;

/** Where a flag is left out, a new tool is placed and guarded as the earlier imports were, if they all agree. */
export function choicesForNewTools({ known }: Inventory, given: Choices, mount?: string): Choices {
  const earlier = [...known.values()]
    .flat()
    .flatMap(({ name, untouched }) => (untouched ? { name, ...untouched } : []));
  const agreed = <T>(values: T[]): T | undefined =>
    values.every((value) => isDeepStrictEqual(value, values[0])) ? values[0] : undefined;
  // An id that was altered does not show where its prefix ends.
  const unaltered = earlier.filter(({ id, name }) => `/${id}`.endsWith(`/${name}`));
  const prefixes = unaltered.map(({ id, name }) => id.slice(0, -name.length).slice(0, -1) || undefined);
  const usual = agreed(prefixes);
  // A prefix is a path, and the mount already supplies its start. New tools still join those imported before.
  const repeatsMount = mount !== undefined && given.prefix !== usual && `${given.prefix}/`.startsWith(`${mount}/`);
  return {
    prefix: repeatsMount && given.prefix ? given.prefix.slice(mount.length + 1) || undefined : (given.prefix ?? usual),
    permission: given.permission ?? agreed(earlier.map(({ permission }) => permission)),
  };
}

function revisit(tool: RemoteTool, known: Known, { config }: Inventory, options: PlanOptions): Step {
  const { name, path, file, untouched } = known;
  if (known.isDisabled) return { name, status: 'disabled', file };
  const changes = known.tool && changesOf(tool, known.tool, config);
  const common = { name, path, file, changes };
  if (untouched) {
    const text = manifestText(tool, { ...untouched, permission: options.permission ?? untouched.permission });
    const isCurrent = text === untouched.text.replaceAll('\r\n', '\n');
    return isCurrent ? { ...common, status: 'unchanged' } : { ...common, status: 'updated', note: tool.note, text };
  }
  if (known.tool && known.tool.definition.form !== 'manifest') {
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
