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
    summary: '`build` copies a package into dist/, but not everything that the package needs on the target machine.',
    consequence: 'Handlers that import the package fail to load on that machine.',
    fix: 'Install what is missing before you build, or name the package in `build.external` and install it on the server.',
  },
  'file-name-not-portable': {
    severity: 'warning',
    summary: 'An npm package or a desktop bundle holds a file whose name is not allowed on Windows or macOS.',
    consequence: 'On those systems the package fails to install, or one file replaces another.',
    fix: 'Rename the file in your project.',
  },
  'package-field-invalid': {
    severity: 'error',
    fixed: true,
    summary: 'A field of package.json that the target `npm` or `mcpb` needs is missing or wrong.',
    consequence: 'npm, the MCP registry or the desktop app would refuse the result.',
    fix: 'Correct the field in package.json.',
  },
  'registry-name-missing': {
    severity: 'warning',
    summary: 'The target `npm` cannot tell the name of the server in the MCP registry.',
    consequence: 'The package works, but it has no server.json and cannot be listed there.',
    fix: 'Add a name such as `"mcpName": "io.github.acme/tools"` to package.json.',
  },
  'target-unsupported': {
    severity: 'error',
    fixed: true,
    summary: 'The project needs something that the target of `build` does not have, such as a store in a Worker.',
    consequence: 'The build would not work on that target, so dist/ is left as it was.',
    fix: 'Do without the feature, or choose another `--target`.',
  },
  'node-only': {
    severity: 'error',
    summary:
      'Code that is built for the target `worker` uses files, processes or another part of Node that a Worker lacks.',
    consequence: 'The handler fails when it loads or when it is called.',
    fix: 'Use `fetch` or a binding of the Worker instead, or build for `docker`.',
  },
  'type-error': {
    severity: 'error',
    fixed: true,
    summary: "`build` found a type error in a tool's code, or a handler whose types disagree with its schemas.",
    consequence: 'The code may fail when it is called, so dist/ is left as it was.',
    fix: 'Correct the types, or skip the check with `toolwright build --no-typecheck`.',
  },
} satisfies Catalogue;
