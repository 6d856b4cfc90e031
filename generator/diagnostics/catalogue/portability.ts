import type { Catalogue } from './entry.js';

export const portabilityCodes = {} as const satisfies Catalogue;
