import type { Catalogue } from './entry.js';

export const drupalCodes = {
  'plugin-wrong-directory': {
    severity: 'error',
    fixed: true,
    summary: "A Drupal plugin is outside its plugin folder, or its namespace or name disagrees with its file's path.",
    consequence: 'Drupal never finds or loads the class, and says nothing.',
    fix: "Move the class to its module's `src/Plugin/mcp_server/Tool/`, with the namespace to match. For `mcp_server` 2.0.0-beta3 or older, set `drupal.pluginDirectory: src/Plugin/Tool`.",
    example: {
      language: 'php',
      wrong: 'namespace Drupal\\acme\\Plugin\\Tool;',
      right: 'namespace Drupal\\acme\\Plugin\\mcp_server\\Tool;',
    },
  },
  'bridge-tool-missing': {
    severity: 'error',
    summary: "A bridge config's `tool_id` names no Tool API tool.",
    consequence: 'The bridge skips the config in silence, so the tool is never listed.',
    fix: "Correct the `tool_id`, or add the folder that holds the tool's module to `drupal.include`.",
  },
  'bridge-key-unknown': {
    severity: 'warning',
    summary: 'A bridge config has a key that seems to stand for `status` or `description`.',
    consequence: 'It is ignored, so a tool that was meant to be off may be served.',
    fix: 'Correct the key.',
    example: { language: 'yaml', wrong: 'enabled: false', right: 'status: false' },
  },
  'attribute-missing': {
    severity: 'warning',
    summary: 'A class in a plugin folder extends the base class for tools, but has no `#[Tool]` attribute.',
    consequence: 'Drupal does not take it for a tool.',
    fix: 'Add the attribute, or make the class `abstract` if it is only a base.',
  },
  'attribute-argument-unknown': {
    severity: 'warning',
    summary: 'A `#[Tool]` attribute or an input definition has an argument that the supported releases lack.',
    consequence: "It is ignored here. Unless the site's release of the module has it, plugin discovery fails there.",
    fix: "Check the name against the site's release of the module.",
    example: { language: 'php', wrong: 'readonly: TRUE,', right: 'readOnly: TRUE,' },
  },
  'enabled-unknown': {
    severity: 'warning',
    summary: 'Whether a Drupal plugin is enabled depends on the site, or on a class that was not found.',
    consequence: 'The tool is listed, though the site may not register it.',
    fix: "Return `['enabled' => TRUE]` from `defaultConfiguration()`, or add the folder that holds the base class to `drupal.include`.",
  },
  'access-unknown': {
    severity: 'warning',
    summary: "A Drupal plugin's access check does more than ask for permissions, or could not be read.",
    consequence: "Only the site enforces it, and against the upstream's own account, not the caller's.",
    fix: "Return only `AccessResult::allowedIfHasPermission($account, 'its name')`, or limit who may call the tool with the keys' scopes.",
  },
  'permission-unknown': {
    severity: 'warning',
    summary: 'No `*.permissions.yml` declares a permission, and the module declares one with almost the same name.',
    consequence: 'No role can be granted it, so only administrators could use the tool.',
    fix: 'Correct the spelling, or declare the permission.',
  },
  'deriver-dynamic': {
    severity: 'warning',
    summary: 'A Drupal plugin has a deriver, which makes its tools on the running site.',
    consequence: 'Their ids cannot be known from the source, so they are not listed.',
    fix: 'Take them from the site with `toolwright import UPSTREAM`.',
  },
  'php-byte-order-mark': {
    severity: 'warning',
    summary: 'A plugin, or a class that it needs, is saved with a byte order mark.',
    consequence: 'PHP takes the mark for output before the namespace, which by default is a fatal error.',
    fix: 'Save the file as UTF-8 without a BOM.',
  },
  'php-version': {
    severity: 'warning',
    summary: 'An attribute or a constant uses syntax that only the newest PHP allows there.',
    consequence: 'On an older PHP, loading the class is a fatal error.',
    fix: 'Remove the cast. For an empty schema write `[]`, and for any other empty object `new \\stdClass()`.',
    example: { language: 'php', wrong: "'properties' => (object) [],", right: "'properties' => []," },
  },
} as const satisfies Catalogue;
