import equal from 'ajv/dist/runtime/equal.js';
import ucs2length from 'ajv/dist/runtime/ucs2length.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import type { ValidatorSupport } from '../shared/registry.js';

// For a CommonJS module, Node's default import is `module.exports`; a bundler or test runner may unwrap it.
function exported<T>(module: unknown): T {
  return (typeof module === 'function' ? module : (module as { default: unknown }).default) as T;
}

export const validatorSupport: ValidatorSupport = {
  equal: exported(equal),
  ucs2length: exported(ucs2length),
  formats: fullFormats,
};
