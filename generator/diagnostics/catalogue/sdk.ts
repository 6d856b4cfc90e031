import type { Catalogue } from './entry.js';

export const sdkCodes = {
  'value-unknown': {
    severity: 'warning',
    summary:
      'An existing MCP server, checked from its source, registers a value that is known only at run time or that a catalog cannot hold.',
    consequence: 'The server is not at fault, but that part is not checked, and the catalog does not describe it.',
    fix: 'Make the value a constant, or accept the gap with `rules: { value-unknown: off }`.',
  },
  'pattern-unportable': {
    severity: 'warning',
    summary:
      'An existing MCP server, checked from its source, advertises a `pattern` that JSON Schema validators cannot compile.',
    consequence: 'A client that compiles the schema may refuse the tool. The catalog leaves the pattern out.',
    fix: 'Write the regular expression so that it is also valid with the `u` flag.',
  },
} satisfies Catalogue;
