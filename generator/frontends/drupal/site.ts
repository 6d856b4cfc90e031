import type { FrontEndContext } from '../frontend.js';
import { Classes } from './classes.js';
import { Composer } from './composer.js';
import { drupalBuiltIns } from './drupal-api.js';
import { configuredEnabled } from './enabled.js';
import { Extensions } from './extensions.js';
import { Library } from './library.js';
import { Modules } from './modules.js';
import { Permissions } from './permissions.js';
import { Evaluator } from './php/evaluator.js';
import { Hierarchy } from './php/hierarchy.js';

/** The Drupal code in and around the sources, read on demand. */
export interface Site extends FrontEndContext {
  readonly modules: Modules;
  readonly classes: Classes;
  readonly composer: Composer;
  readonly library: Library;
  readonly extensions: Extensions;
  readonly permissions: Permissions;
  readonly evaluator: Evaluator;
}

export function openSite(context: FrontEndContext, files: readonly string[]): Site {
  const modules = new Modules(context, files);
  const classes = new Classes(context, modules, files);
  const builtIns = drupalBuiltIns(({ called }) => called && configuredEnabled(called, evaluator));
  const evaluator: Evaluator = new Evaluator(
    new Hierarchy((reference) => classes.load(reference)),
    builtIns,
    context.report,
  );
  const { workspace } = context;
  const composer = new Composer(workspace);
  return {
    ...context,
    modules,
    classes,
    composer,
    library: new Library(workspace, classes, modules, composer),
    extensions: new Extensions(workspace, modules),
    permissions: new Permissions(workspace, modules),
    evaluator,
  };
}
