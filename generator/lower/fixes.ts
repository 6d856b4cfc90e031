import type { Form } from '../model/definition.js';

const typescript = {
  description: 'Add a `description`, or put a doc comment on the declaration.',
  permission: "Add `permission: 'its name'` or a `checkAccess`, or write `permission: []` to allow every caller.",
};

/** Each fix in the syntax that the definition was written in. */
export const FIXES: Readonly<Record<Form, Partial<Record<'description' | 'enabled' | 'permission', string>>>> = {
  defineTool: { ...typescript, enabled: 'Add `enabled: true`, or `enabled: false` to leave the tool out.' },
  class: {
    ...typescript,
    enabled:
      'Add this to the class or a base class:\nprotected override defaultConfiguration() {\n  return { enabled: true };\n}',
  },
  manifest: {
    description: 'Add a `description`.',
    enabled: 'Add `defaultConfiguration: { enabled: true }`, or `false` to leave the tool out.',
    permission: 'Add `permission: its name`, or write `permission: []` to allow every caller.',
  },
  // Nothing is demanded of a server that is read in place.
  sdk: {},
  // Its front end states every field, or reports on the source.
  openapi: {},
  drupal: {
    description: "Add `description: new TranslatableMarkup('…')` to the attribute.",
    enabled:
      "Add this to the class:\nprotected function defaultConfiguration(): array {\n  return ['enabled' => TRUE];\n}",
    permission:
      'Add this to the class:\npublic function checkAccess(AccountInterface $account): AccessResultInterface {\n' +
      "  return AccessResult::allowedIfHasPermission($account, 'its name');\n}",
  },
  'drupal-bridge': {
    description: 'Add a `description` to the config file or to the attribute.',
    enabled: 'Add `status: true` to the config file.',
    permission: "Check a permission in the tool's `checkAccess()`.",
  },
};
