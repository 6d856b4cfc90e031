import type { Check } from '../shared/check.js';
import type { HandlerBinding } from '../shared/registry.js';
import { loadHandler } from './handler.js';

/** Loads a handler, which runs the top level of its module. */
export function handlerCheck(path: string, binding: HandlerBinding): Check {
  return {
    group: 'handlers',
    name: path,
    run: async () => (typeof (await loadHandler(binding))?.execute === 'function' ? [] : ['It is not a function.']),
  };
}
