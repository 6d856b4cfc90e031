import type { Catalogue } from './entry.js';

export const openApiCodes = {
  'operation-unsupported': {
    severity: 'warning',
    summary: 'An operation of an OpenAPI document cannot be served.',
    consequence: "The operation gets no tool. The document's other operations are not affected.",
    fix: "Correct the document, or add the operation's id to the source's `exclude`.",
  },
  'operation-deprecated': {
    severity: 'warning',
    summary: 'A pattern or a tag in `include` matches a deprecated operation.',
    consequence: 'The operation gets no tool.',
    fix: 'Add its id to `include` to serve it, or to `exclude` to leave it out on purpose.',
  },
  'operation-simplified': {
    severity: 'warning',
    summary: "With its references expanded, an operation's input is too large for a tool.",
    consequence:
      'The tool works, but its schema leaves out the deepest parts. Only the API checks those, and a model is not told about them.',
    fix: 'Include fewer operations if there are thousands, or write a manifest with the arguments that callers need.',
  },
  'operation-unmatched': {
    severity: 'warning',
    summary: "An item of an OpenAPI source's `include` or `exclude` matches no operation.",
    consequence: 'A tool is missing, or one that was meant to be excluded is served.',
    fix: 'Write an id without the mount, a glob over ids, or `tag:NAME`. A `*` does not match a `/`, but `**` does.',
  },
  'operation-unauthenticated': {
    severity: 'warning',
    summary: 'An OpenAPI document demands credentials, and its source has no `headers`, `query` or `auth`.',
    consequence: 'The API is likely to refuse every call.',
    fix: 'Give the source a `baseUrl` and the credentials, as in `headers: { Authorization: "Bearer ${TOKEN}" }`.',
  },
} satisfies Catalogue;
