import { basename, join, resolve, sep } from 'node:path';
import { DEFAULT_DELIVERY_KEY } from '../../runtime/shared/contract.js';
import { isObject, type JsonObject, tryParseJson } from '../../runtime/shared/json.js';
import { trimSlashes } from '../../runtime/shared/paths.js';
import { catalogue } from '../diagnostics/catalogue/index.js';
import type { Report } from '../diagnostics/finding.js';
import { describeValue } from '../diagnostics/wording.js';
import { loadSchema, mismatches } from '../schema/mismatches.js';
import { readDataFile } from '../source/data-file.js';
import { filesUnder, isManifest, MANIFEST_FILE } from '../source/discover.js';
import { isInside } from '../source/paths.js';
import type { Workspace } from '../source/workspace.js';
import { upstreamAuth } from './auth.js';
import type { Config, RuleSetting, Source } from './config.js';
import type { ProjectOptions } from './project.js';
import { checkSettings, type WrittenConfig } from './settings.js';

export const CONFIG_FILES = ['toolwright.config.yml', 'toolwright.config.yaml', 'toolwright.config.json'];

interface LoadOptions extends ProjectOptions {
  readonly root: string;
  readonly workspace: Workspace;
  readonly report: Report;
}

/** Undefined once every reason why the configuration cannot be used has been reported. */
export function loadConfig(options: LoadOptions): Config | undefined {
  let isValid = true;
  const report: Report = (finding) => {
    if (catalogue[finding.code].severity === 'error') isValid = false;
    options.report(finding);
  };
  const written = readConfigFile({ ...options, report });
  const config = isValid ? withDefaults(written, options) : undefined;
  for (const path of options.paths ?? []) {
    if (options.workspace.kindOf(resolve(options.root, path))) continue;
    report({ code: 'config-invalid', message: `There is no file or folder \`${path}\`.`, hint: 'Correct the path.' });
  }
  return isValid ? config : undefined;
}

function readConfigFile({ root, paths, workspace, report }: LoadOptions): JsonObject {
  const [file, ...others] = CONFIG_FILES.map((name) => join(root, name)).filter((path) => workspace.kindOf(path));
  if (!file) return {};
  for (const other of others) {
    const message = `There is also a \`${basename(file)}\`, and only one can apply.`;
    report({ code: 'config-invalid', message, hint: 'Remove one of them.', span: { file: other, start: 0, end: 0 } });
  }
  const [document, second] = readDataFile(workspace, file, report) ?? [];
  if (!document) return {};
  if (second) {
    const message = 'The configuration holds a second YAML document.';
    report({ code: 'config-invalid', message, hint: 'Remove the `---` line above it.', span: second.span });
  }
  const { value, span } = document;
  if (!isObject(value)) {
    const message = `The configuration must be an object, but it is ${describeValue(value)}.`;
    report({ code: 'config-invalid', message, hint: 'Write `key: value` lines, such as `sources: [tools]`.', span });
    return {};
  }
  // A heading whose entries are all commented out reads as null.
  for (const key of ['nodes', 'build', 'rules', 'drupal', 'upstreams', 'credentials', 'rateLimits'])
    if (value[key] === null) delete value[key];
  const wrong = mismatches(value, loadSchema('config'), span);
  for (const { keys, ...mismatch } of wrong) report({ code: 'config-invalid', ...mismatch });
  const wellFormed = Object.entries(value).filter(([key]) => !wrong.some(({ keys }) => keys[0] === key));
  const exists = (path: string): boolean => Boolean(paths?.length || workspace.kindOf(resolve(root, path)));
  const isFolder = (path: string): boolean => workspace.kindOf(resolve(root, path)) === 'directory';
  checkSettings(Object.fromEntries(wellFormed), { written: value, exists, isFolder, report });
  return value;
}

function withDefaults(written: JsonObject, options: LoadOptions): Config {
  const { root, workspace } = options;
  const settings: WrittenConfig = written;
  const configured = (settings.sources ?? defaultSources(settings, options)).map((source): Source => {
    const { path, ...rest } = typeof source === 'string' ? { path: source } : source;
    return { ...rest, path: resolve(root, path) };
  });
  // A path inside a configured source keeps that source's mount and upstream, so its tools keep their names.
  const given = options.paths?.flatMap((path): Source[] => {
    const absolute = resolve(root, path);
    const documents = configured.filter((source) => source.reads === 'openapi' && isInside(absolute, source.path));
    if (documents.some((source) => source.path === absolute)) return documents;
    return [{ ...configured.find((source) => isInside(source.path, absolute)), path: absolute }, ...documents];
  });
  const manifest = readPackageManifest(workspace, root);
  const configDirectory = settings.drupal?.configDirectory;
  return {
    root,
    name: settings.name ?? (typeof manifest.name === 'string' ? manifest.name : 'toolwright'),
    version: settings.version ?? (typeof manifest.version === 'string' ? manifest.version : undefined),
    instructions: settings.instructions,
    isModulePackage: manifest.type === 'module',
    sources: given?.length ? given : configured,
    out: resolve(root, options.out ?? settings.out ?? 'generated'),
    importExtension: settings.importExtension ?? '.js',
    nodes: settings.nodes ?? {},
    clients: settings.clients ?? ['anthropic', 'openai', 'bedrock', 'vscode', 'cursor'],
    deliveryKey: settings.deliveryKey ?? DEFAULT_DELIVERY_KEY,
    maxWireNameLength: settings.maxWireNameLength ?? 64,
    wireHyphens: settings.wireHyphens ?? false,
    controlTools: settings.controlTools ?? true,
    search: settings.search ?? false,
    listing: settings.listing ?? 'full',
    rateLimits: (settings.rateLimits ?? []).map(({ glob, rate }) => ({ glob: trimSlashes(glob), rate })),
    build: { external: settings.build?.external ?? [] },
    rules: new Map(
      Object.entries(settings.rules ?? {}).map(([code, rule]): [string, RuleSetting] => [
        code,
        typeof rule === 'string' ? { level: rule } : rule,
      ]),
    ),
    drupal: {
      ...settings.drupal,
      include: (settings.drupal?.include ?? []).map((path) => resolve(root, path)),
      configDirectory: configDirectory && resolve(root, configDirectory),
    },
    upstreams: Object.entries(settings.upstreams ?? {}).map(
      ([name, { url, headers, command = [], env, auth, ...rest }]) => ({
        name,
        ...(url === undefined ? { command, env } : { url, headers }),
        ...(auth && { auth: upstreamAuth(auth, settings) }),
        ...rest,
      }),
    ),
    auth: settings.auth,
    credentials: settings.credentials,
    written,
  };
}

/** `tools`, unless that holds nothing and the project is Drupal code: a site, a folder of modules, or part of a module. */
function defaultSources({ upstreams }: WrittenConfig, { root, workspace, paths }: LoadOptions): string[] {
  const mayDefine = (file: string): boolean =>
    /\.([cm]?[jt]sx?|info\.yml)$/.test(file) || MANIFEST_FILE.test(file) || isManifest(workspace, file);
  // `import` writes to the first source, which a project with upstreams may have yet to create.
  if (paths?.length || upstreams || filesUnder(workspace, join(root, 'tools')).some(mayDefine)) return ['tools'];
  const isModule = (folder: string): boolean => workspace.list(folder).some(({ name }) => name.endsWith('.info.yml'));
  const site = ['web/modules', 'docroot/modules', 'modules'].find(
    (folder) =>
      workspace.kindOf(join(root, folder, '../core/core.services.yml')) ||
      workspace.kindOf(join(root, folder, 'custom')),
  );
  if (site && !isModule(root)) return [workspace.kindOf(join(root, site, 'custom')) ? `${site}/custom` : site];
  const sourceFolder = root.lastIndexOf(`${sep}src`);
  const nearby = [root, ...(sourceFolder > 0 ? [root.slice(0, sourceFolder)] : [])];
  const children = workspace.list(root).filter(({ kind }) => kind === 'directory');
  return [...nearby, ...children.map(({ name }) => join(root, name))].some(isModule) ? ['.'] : ['tools'];
}

function readPackageManifest(workspace: Workspace, root: string): JsonObject {
  const file = join(root, 'package.json');
  // Loading the lenient parser would take a twentieth of a small build.
  const manifest = tryParseJson(workspace.read(file) ?? '') ?? readDataFile(workspace, file, () => {})?.[0]?.value;
  return isObject(manifest) ? manifest : {};
}
