import type { Config } from '../config/config.js';
import type { HandlerReference } from '../model/definition.js';
import { importSpecifier } from './emit.js';

/** Under Node's rules, importing CommonJS gives all its exports as `default`; under a bundler's, it does not. */
export function unwrapsDefault({ file, exportName }: HandlerReference, { isModulePackage }: Config): boolean {
  return exportName === 'default' && (file.endsWith('.cts') || (!isModulePackage && !/\.m[jt]s$/.test(file)));
}

/** The view of the `loader` template, for a file in `directory`. A handler that is a bare function becomes `method`. */
export function loaderView(
  handler: HandlerReference,
  type: string,
  method: string,
  directory: string,
  config: Config,
): object {
  return {
    type,
    method,
    specifier: importSpecifier(directory, handler.file, config),
    exportName: handler.exportName,
    unwrapsDefault: unwrapsDefault(handler, config),
    index: handler.index,
    isListed: handler.index !== undefined,
    isClass: handler.style === 'class',
    isFunction: handler.style === 'function',
  };
}
