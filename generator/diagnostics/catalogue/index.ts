import { authCodes } from './auth.js';
import { buildCodes } from './build.js';
import { coreCodes } from './core.js';
import { drupalCodes } from './drupal.js';
import type { CatalogueEntry } from './entry.js';
import { hostCodes } from './host.js';
import { kindCodes } from './kinds.js';
import { openApiCodes } from './openapi.js';
import { portabilityCodes } from './portability.js';
import { sdkCodes } from './sdk.js';

const entries = {
  ...coreCodes,
  ...kindCodes,
  ...hostCodes,
  ...authCodes,
  ...sdkCodes,
  ...openApiCodes,
  ...buildCodes,
  ...drupalCodes,
  ...portabilityCodes,
};

export type Code = keyof typeof entries;

export const catalogue: Readonly<Record<Code, CatalogueEntry>> = entries;

export function isCode(name: string): name is Code {
  return Object.hasOwn(entries, name);
}

/** A code's entry in the catalogue, or undefined if there is no such code. */
export function explain(code: string): CatalogueEntry | undefined {
  return isCode(code) ? catalogue[code] : undefined;
}
