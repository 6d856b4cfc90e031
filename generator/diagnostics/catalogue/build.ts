import type { Catalogue } from './entry.js';

export const buildCodes = {
  'file-not-shipped': {
    severity: 'warning',
    summary: "`build` cannot put a file or a module that the project's code loads into dist/.",
    consequence: 'The code works under `toolwright serve`, and fails in a dist/ that is copied elsewhere.',
    fix: "Name the file where it is used, as in `new URL('./note.txt', import.meta.url)`, or take its path from an environment variable.",
  },
  'package-not-portable': {
    severity: 'warning',
    summary: '`build` ships a package whole, but not all that it needs where dist/ will run.',
    consequence: 'The handlers that import it fail to load there.',
    fix: 'Install what is missing before you build, or name the package in `build.external` and install it on the server.',
  },
  'type-error': {
    severity: 'error',
    fixed: true,
    summary: "`build` found a type error in a tool's code, or a handler whose types disagree with its schemas.",
    consequence: 'The code may fail when it is called, so dist/ is left as it was.',
    fix: 'Correct the types, or skip the check with `toolwright build --no-typecheck`.',
  },
} satisfies Catalogue;
