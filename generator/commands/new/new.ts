import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, normalize } from 'node:path';
import { UsageError } from '../../../runtime/shared/errors.js';
import { Compiler } from '../../compile.js';
import type { Config } from '../../config/config.js';
import { idProblem, repairId } from '../../config/ids.js';
import { loadConfig } from '../../config/load.js';
import type { Diagnostic, Verdict } from '../../diagnostics/diagnostic.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { render } from '../../emit/templates.js';
import { Composer } from '../../frontends/drupal/composer.js';
import { Modules } from '../../frontends/drupal/modules.js';
import { nativeDirectories } from '../../frontends/drupal/placement.js';
import { onDisk } from '../../output/atomic.js';
import { filesUnder } from '../../source/discover.js';
import { isInside, portablePath } from '../../source/paths.js';
import { Workspace } from '../../source/workspace.js';
import { verdictOf } from '../generate.js';
import { SCAFFOLDS, type Scaffold, type ScaffoldKind } from './scaffolds.js';

interface Request {
  readonly root: string;
  readonly kind: ScaffoldKind;
  readonly id: string;
  /** The name of the Drupal module that gets a plugin. */
  readonly module?: string;
}

interface Draft {
  readonly file: string;
  readonly text: string;
}

/** Checks the new file together with the project, and writes it only if it passes. The verdict holds its warnings. */
export async function createDefinitionFile(
  request: Request,
): Promise<{ file: string; path: string; verdict: Verdict }> {
  const { root, id, module } = request;
  const problem = idProblem(id);
  if (problem) throw new UsageError(`The id ${quoted(id)} ${problem}.${repairId(id) && ` Try \`${repairId(id)}\`.`}`);
  const workspace = new Workspace();
  const config = loadConfig({ root, workspace, report: () => {} });
  if (!config) throw new UsageError('The configuration cannot be used. Run `toolwright check` to see why.');
  const { file, text } =
    module === undefined ? scriptDraft(request, config, workspace) : pluginDraft(request, module, config, workspace);
  const name = portablePath(root, file);
  if (onDisk(`${name} cannot be written`, () => lstatSync(file, { throwIfNoEntry: false }))) {
    throw new UsageError(`${name} exists, and is left as it is. Choose another id.`);
  }

  const isInSources = config.sources.some(({ path }) => isInside(path, file));
  const compiler = new Compiler({ root, paths: isInSources ? [] : [file] });
  compiler.workspace.unsaved.set(file, text);
  const compilation = await compiler.run('check');
  const concernsFile = (diagnostic: Diagnostic): boolean =>
    [diagnostic, ...diagnostic.related].some((it) => it.file === name);
  const diagnostics = compilation.diagnostics.filter(concernsFile);
  const error = diagnostics.find(({ severity }) => severity === 'error');
  const entry = compilation.entries.find(({ definition }) => normalize(definition.span.file) === file);
  if (error || !entry) {
    const reason = error ? `${error.message} Choose another id.` : `A build would not read ${name}.`;
    throw new UsageError(`Nothing was written. ${reason}`);
  }
  onDisk(`${name} cannot be written`, () => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx' });
  });
  return { file, path: entry.path, verdict: verdictOf({ ...compilation, diagnostics }) };
}

const wordsOf = (id: string): string[] => id.match(/[a-z\d]+/gi) ?? [];
const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function scriptDraft({ kind, id }: Request, config: Config, workspace: Workspace): Draft {
  const isDrupal = (folder: string): boolean =>
    filesUnder(workspace, folder).some((file) => file.endsWith('.info.yml'));
  const source = config.sources.find(({ path }) => workspace.kindOf(path) !== 'file' && !isDrupal(path));
  if (!source) {
    throw new UsageError(
      'No source is a folder for TypeScript. Add one to `sources`, or for a plugin, give `--drupal MODULE`.',
    );
  }
  // Flat and without dots, since a build passes over `a.test.ts`, `a.d.ts` and folders such as `vendor`.
  const file = join(source.path, `${wordsOf(id).join('-') || kind}.ts`);
  return {
    file,
    text: render(`new/${SCAFFOLDS[kind].typescript}`, { id, permission: `use ${id}`, uri: `app://${id}/{name}` }),
  };
}

function pluginDraft({ root, kind, id }: Request, name: string, config: Config, workspace: Workspace): Draft {
  const { drupal: template }: Scaffold = SCAFFOLDS[kind];
  if (!template) throw new UsageError(`A ${kind} cannot be written as a Drupal plugin. Leave out \`--drupal\`.`);
  const directory = findModule(name, [config.sources.map(({ path }) => path), [root]], workspace);
  const folder = join(directory, nativeDirectories(directory, { config, composer: new Composer(workspace) })[0]);
  const words = wordsOf(id);
  // The ending keeps the name apart from PHP's reserved words, such as `List`, and from the file's imports.
  const className = `${words
    .map(capitalised)
    .join('')
    .replace(/^(?![A-Z])/, 'The')}${capitalised(kind)}`;
  const namespace = Modules.namespaceOf({ name, directory }, folder);
  const label = capitalised(words.join(' ') || kind);
  return {
    file: join(folder, `${className}.php`),
    text: render(`new/${template}`, { id, className, namespace, label }),
  };
}

/** The module's folder, from the first group of places that has it. */
function findModule(name: string, groups: readonly (readonly string[])[], workspace: Workspace): string {
  const names: string[] = [];
  for (const places of groups) {
    const infoFiles = places
      .flatMap((place) => filesUnder(workspace, place))
      .filter((file) => file.endsWith('.info.yml'));
    const [only, other] = new Set(infoFiles.filter((file) => basename(file) === `${name}.info.yml`).map(dirname));
    if (other)
      throw new UsageError(`Both ${only} and ${other} are the module ${quoted(name)}. Give one as \`--project\`.`);
    if (only) return only;
    names.push(...infoFiles.map((file) => basename(file, '.info.yml')));
  }
  const advice =
    didYouMean(name, names) ?? "Give the module's machine name, and run this in the site or in the module.";
  throw new UsageError(`There is no ${quoted(`${name}.info.yml`)} in the project. ${advice}`);
}
