import type { Catalogue } from './entry.js';

export const kindCodes = {
  'uri-invalid': {
    severity: 'error',
    fixed: true,
    fixable: 'safe',
    summary: "A resource's `uri` is not a URI, or is a template whose variables could not be told apart.",
    consequence: 'Clients could not read the resource, or its handler would get other values than the client sent.',
    fix: 'Write a URI with a scheme. Its variables may be `{name}`, one `{+path}`, and `{?a,b}` at the end.',
    example: { language: 'yaml', wrong: 'uri: docs/{slug}', right: 'uri: docs://pages/{slug}' },
  },
  'uri-conflict': {
    severity: 'error',
    fixed: true,
    summary: 'Two resources have the same URI, or two templates match the same URI.',
    consequence: 'A read would reach one of them by chance, whatever the permissions of the other.',
    fix: 'Give one of them a fixed part that the other cannot match. A URI without variables may overlap a template, and takes precedence.',
    example: {
      language: 'yaml',
      wrong: '- uri: docs://{section}/index\n- uri: docs://pages/{slug}',
      right: '- uri: docs://sections/{section}\n- uri: docs://pages/{slug}',
    },
  },
  'uri-variable-mismatch': {
    severity: 'error',
    fixed: true,
    summary:
      "The variables in a resource's URI differ from those that its handler or its `file` uses, or are not typed as strings.",
    consequence: 'The handler would miss a value, or different URIs would give the same content.',
    fix: 'Use the same names in both places, and type each as a string.',
    example: {
      language: 'ts',
      wrong: "uri: 'docs://pages/{slug}',\nread: ({ name }: { name: string }) => …",
      right: "uri: 'docs://pages/{slug}',\nread: ({ slug }: { slug: string }) => …",
    },
  },
  'prompt-argument-invalid': {
    severity: 'error',
    fixed: true,
    fixable: 'safe',
    summary:
      'A prompt has an argument that is not a string or is never used, or its template or `complete` names an undeclared argument.',
    consequence: 'MCP sends every argument of a prompt as a string, and an unknown name would leave a gap in the text.',
    fix: 'Declare the argument as a string, and convert it in the handler.',
    example: {
      language: 'ts',
      wrong: 'render: (input: { count: number }) => …',
      right: 'render: (input: { count: string }) => …',
    },
  },
  'reference-missing': {
    severity: 'error',
    fixed: true,
    fixable: 'unsafe',
    summary: 'A definition names a file, an MCP App or a template helper that does not exist.',
    consequence: 'Each read would fail, or the client would show an empty frame.',
    fix: 'Correct the name, or add the missing file, App or helper.',
  },
  'app-origin-blocked': {
    severity: 'warning',
    summary: "An MCP App's page loads a script, a style or an image from a site that its resource does not list.",
    consequence: 'The host blocks the request, so the page is broken or incomplete.',
    fix: 'Use a local copy, which is bundled, or list the origin in `_meta.ui.csp.resourceDomains`.',
  },
  'resource-confidential': {
    severity: 'warning',
    summary: "`build` found that a resource's `file` pattern matches what looks like a key, a secret or a database.",
    consequence: 'The file is copied to `dist/`, and every caller who may read the resource can read it.',
    fix: 'Move the file out of the folder, or narrow the pattern with an ending such as `.md`.',
  },
} satisfies Catalogue;
