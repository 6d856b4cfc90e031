import { externalDependencies } from '../externals.js';
import { sqliteBindings, thisPlatform } from '../native.js';
import { jsonFile, type Target } from './target.js';

export const nodeTarget: Target = ({ config, workspace, resourceFiles, platforms }, plan) => {
  const bindings = sqliteBindings(config.root, platforms.length > 0 ? platforms : [thisPlatform()]);
  return {
    plan,
    filesOf(bundled) {
      const files = new Map([...bindings, ...resourceFiles.files, ...bundled.files]);
      const dependencies = externalDependencies(config, bundled.imports, workspace);
      return dependencies ? files.set('package.json', jsonFile({ private: true, dependencies })) : files;
    },
  };
};
