// A desktop bundle: a zip of dist/, whose manifest tells the app what to ask its user for.
import { type Zippable, zipSync } from 'fflate';
import { promptsOf } from '../../../kinds/prompt/prompt.js';
import { toolsOf } from '../../../kinds/tool/tool.js';
import { shortHash } from '../../../model/names.js';
import { compareText } from '../../../source/workspace.js';
import { sqliteBindings } from '../native.js';
import { checkCommands, refuseExternals } from './elsewhere.js';
import { checkNames, localPlan, needsStore, noticeFiles } from './local-server.js';
import { PackageFields, withoutScope } from './package-fields.js';
import { permissionsOf, settingsOf } from './settings.js';
import { type Files, jsonFile, type Project, type Target } from './target.js';

const DESKTOP_PLATFORMS = ['darwin-arm64', 'darwin-x64', 'win32-x64-msvc'];
const ARGUMENTS = 'TOOLWRIGHT_ARGUMENTS';
const UNIX = 3;

export const mcpbTarget: Target = (project, plan, report) => {
  const { config, entries, host, resourceFiles } = project;
  const fields = new PackageFields(project, report);
  const packageName = fields.required('name');
  const name = packageName.replace('@', '').replace('/', '-');
  const hasStore = needsStore(project);
  const platforms = project.platforms.length > 0 ? project.platforms : DESKTOP_PLATFORMS;
  const isForSomeSystems = hasStore || project.platforms.length > 0;
  // Named by the permission itself, so that a later version cannot take a stored grant for another's.
  const permissions = Object.fromEntries(
    permissionsOf(project).map((each) => [`TOOLWRIGHT_PERMISSION_${shortHash(each).toUpperCase()}`, each]),
  );
  const settings = userConfig(project, permissions);
  const manifest = {
    manifest_version: '0.3',
    name,
    display_name: config.name,
    version: fields.required('version'),
    description: fields.required('description'),
    author: { name: fields.required('author').replace(/\s*[<(].*/s, '') },
    homepage: fields.homepage(),
    license: fields.text('license'),
    server: {
      type: 'node',
      entry_point: 'server.mjs',
      mcp_config: {
        command: 'node',
        args: ['${__dirname}/server.mjs', ...(host?.args ? ['--', placeholder(ARGUMENTS)] : [])],
        env: Object.fromEntries(Object.keys(settings).map((variable) => [variable, placeholder(variable)])),
      },
    },
    tools: toolsOf(entries).map(({ wireName, description }) => ({ name: wireName, description })),
    // The control tools come on top of these.
    tools_generated: true,
    prompts_generated: promptsOf(entries).length > 0,
    compatibility: {
      platforms: isForSomeSystems ? [...new Set(platforms.map((platform) => platform.split('-')[0]))] : undefined,
      runtimes: { node: '>=20.19.0' },
    },
    user_config: { ...argumentsSetting(project), ...settings },
  };
  checkCommands(project, report);
  refuseExternals(project, 'A desktop bundle', report);
  const bindings = sqliteBindings(config.root, hasStore ? platforms : []);
  return {
    plan: localPlan(plan, { command: 'node server.mjs', packageName, hasStore, desktop: { permissions } }, platforms),
    filesOf(bundled) {
      const files = new Map([...bindings, ...resourceFiles.files, ...bundled.files, ...noticeFiles(project)]);
      files.set('manifest.json', jsonFile(manifest));
      checkNames(files, report);
      return files.set(`${withoutScope(packageName)}.mcpb`, { bytes: zipOf(files) });
    },
  };
};

function placeholder(key: string): string {
  return `\${user_config.${key}}`;
}

function userConfig(project: Project, permissions: Readonly<Record<string, string>>): Record<string, object> {
  const settings = settingsOf(project).map(({ variable, type, title, description, isRequired, isSecret, ...rest }) => [
    variable,
    { type, title, description, required: isRequired, sensitive: isSecret, default: rest.default },
  ]);
  const grants = Object.entries(permissions).map(([variable, name]) => [
    variable,
    {
      type: 'boolean',
      title: `Allow "${name}"`,
      description: 'Serves the tools that need this permission.',
      default: false,
    },
  ]);
  return Object.fromEntries([...settings, ...grants]);
}

function argumentsSetting({ host }: Project): Record<string, object> {
  if (!host?.args) return {};
  const { name, description = name, required = false } = host.args;
  // With these two types, the app offers a picker.
  const type = /^(folder|directory|dir)$/i.test(name) ? 'directory' : /^file$/i.test(name) ? 'file' : 'string';
  const title = name.charAt(0).toUpperCase() + name.slice(1);
  return { [ARGUMENTS]: { type, title, description, required, multiple: true } };
}

function zipOf(files: Files): Uint8Array {
  const members: Zippable = {};
  for (const [name, { bytes, isExecutable }] of [...files].sort(([left], [right]) => compareText(left, right)))
    members[name] = [bytes, { os: UNIX, attrs: (isExecutable ? 0o100755 : 0o100644) * 2 ** 16 }];
  // A zip holds local time, so this date is the same in every time zone.
  return zipSync(members, { mtime: new Date(2000, 0, 1, 12) });
}
