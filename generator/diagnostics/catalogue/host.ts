import type { Catalogue } from './entry.js';

export const hostCodes = {
  'context-on-device': {
    severity: 'warning',
    summary: 'A handler that runs on a device reads `gateway.context`.',
    consequence: 'A device does not load the host module, so the value is `undefined` there, whatever its type says.',
    fix: "Read the setting from the device's own environment, or pass it as an argument.",
  },
  'host-invalid': {
    severity: 'error',
    fixed: true,
    summary:
      'The host module has no `defineHost` as its default export, or has an unknown member or a malformed option.',
    consequence: 'The server would not start, or would start without the intended hook or option.',
    fix: 'Correct the marked member. docs/host.md lists them all.',
    example: {
      language: 'ts',
      wrong: 'options: { retries: { default: 3 } },',
      right: "options: { retries: { type: 'integer', default: 3 } },",
    },
  },
  'option-conflict': {
    severity: 'error',
    fixed: true,
    summary:
      "An option of the host module uses one of Toolwright's own flags, or the same flag or variable as another option.",
    consequence: 'One flag or variable would set two things.',
    fix: 'Rename the option, or give it its own variable.',
    example: { language: 'ts', wrong: 'options: { port: { … } },', right: 'options: { databasePort: { … } },' },
  },
} satisfies Catalogue;
