import type { Catalogue } from './entry.js';

export const buildCodes = {
  'type-error': {
    severity: 'error',
    fixed: true,
    summary: "`build` found a type error in a tool's code, or a handler whose types disagree with its schemas.",
    consequence: 'The code may fail when it is called, so dist/ is left as it was.',
    fix: 'Correct the types, or skip the check with `toolwright build --no-typecheck`.',
  },
} satisfies Catalogue;
