// A package whose command, with no arguments, serves stdio.

import { bindingPackages, sqliteBindings } from '../native.js';
import { checkCommands, installableDependencies } from './elsewhere.js';
import { checkNames, localPlan, needsStore, noticeFiles } from './local-server.js';
import { PackageFields, withoutScope } from './package-fields.js';
import { serverJson } from './server-json.js';
import { jsonFile, type Target, topNames } from './target.js';

const USUAL_PLATFORMS = ['darwin-arm64', 'linux-x64-gnu', 'win32-x64-msvc'];
const COPIED_FIELDS = [
  'description',
  'keywords',
  'homepage',
  'bugs',
  'license',
  'author',
  'repository',
  'funding',
  'publishConfig',
];

export const npmTarget: Target = (project, plan, report) => {
  const { config, platforms, resourceFiles } = project;
  const fields = new PackageFields(project, report);
  const [name, version] = [fields.required('name'), fields.required('version')];
  const command = withoutScope(name);
  const listing = serverJson(project, fields, { name, version }, report);
  const hasStore = needsStore(project);
  const bindings = sqliteBindings(config.root, hasStore ? platforms : []);
  checkCommands(project, report);
  return {
    plan: localPlan(plan, { command, packageName: name, hasStore }, platforms.length > 0 ? platforms : USUAL_PLATFORMS),
    filesOf(bundled) {
      const files = new Map([...bindings, ...resourceFiles.files, ...bundled.files, ...noticeFiles(project)]);
      files.set('server.mjs', { bytes: files.get('server.mjs')?.bytes as Uint8Array, isExecutable: true });
      if (listing) files.set('server.json', jsonFile(listing));
      checkNames(files, report);
      const manifest = {
        name,
        version,
        ...Object.fromEntries(COPIED_FIELDS.map((key) => [key, fields.written[key]])),
        mcpName: listing?.name,
        bin: { [command]: 'server.mjs' },
        // dist/ may also hold the user's own files, which must not be published.
        files: topNames(files),
        engines: { node: '>=20.19' },
        dependencies: installableDependencies(project, bundled.imports, report),
        // Of these, npm installs only the one for its user's platform.
        optionalDependencies: hasStore && platforms.length === 0 ? bindingPackages() : undefined,
      };
      return files.set('package.json', jsonFile(manifest));
    },
  };
};
