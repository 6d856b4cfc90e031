import type { Catalogue } from './entry.js';

export const sdkCodes = {
  'value-unknown': {
    severity: 'warning',
    summary:
      'A server that is read in place registers a value that only the running server knows, or that a catalog cannot hold.',
    consequence: 'The server is not at fault, but that part is not checked, and the catalog does not describe it.',
    fix: 'Make the value a constant, or accept the gap with `rules: { value-unknown: off }`.',
  },
  'pattern-unportable': {
    severity: 'warning',
    summary: 'A server that is read in place advertises a `pattern` that JSON Schema validators cannot compile.',
    consequence: 'A client that compiles the schema may refuse the tool. The catalog leaves the pattern out.',
    fix: 'Write the regular expression so that it is also valid with the `u` flag.',
  },
} satisfies Catalogue;
