import type { Catalogue } from './entry.js';

export const drupalCodes = {} as const satisfies Catalogue;
