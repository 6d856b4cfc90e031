// dist/ with a Dockerfile.
import { UsageError } from '../../../../runtime/shared/errors.js';
import { render } from '../../../emit/templates.js';
import { bindingPackages, otherPlatforms, sqliteBindings } from '../native.js';
import { checkCommands, installableDependencies } from './elsewhere.js';
import { jsonFile, type Target, textFile, topNames } from './target.js';

export const dockerTarget: Target = (project, plan, report) => {
  const { config, platforms, resourceFiles } = project;
  const isAlpine = platforms.some((platform) => platform.includes('musl'));
  if (platforms.some((platform) => !platform.startsWith('linux-') || platform.includes('musl') !== isAlpine))
    throw new UsageError('An image runs one kind of Linux. Give --platform only linux-…-gnu, or only linux-…-musl.');
  // Without --platform, npm picks the binding inside the image, so one dist/ serves every processor.
  const installsBinding = platforms.length === 0;
  const bindings = sqliteBindings(config.root, platforms);
  const likely = installsBinding ? [`linux-${process.arch}-gnu`] : platforms;
  checkCommands(project, report);
  return {
    plan: { ...plan, otherPlatforms: otherPlatforms(likely) },
    filesOf(bundled) {
      const files = new Map([...bindings, ...resourceFiles.files, ...bundled.files]);
      const dependencies = installableDependencies(project, bundled.imports, report);
      const optionalDependencies = installsBinding ? bindingPackages(/^linux-.*-gnu/) : undefined;
      const installs = Boolean(dependencies ?? optionalDependencies);
      if (installs) files.set('package.json', jsonFile({ private: true, dependencies, optionalDependencies }));
      const copied = topNames(files);
      return files
        .set('Dockerfile', textFile(render('targets/dockerfile', { isAlpine, installs, installsBinding })))
        .set('.dockerignore', textFile(render('targets/dockerignore', { copied })));
    },
  };
};
