import type { Catalogue } from './entry.js';

export const drupalCodes = {
  'plugin-wrong-directory': {
    severity: 'error',
    fixable: 'unsafe',
    fixed: true,
    summary: "A Drupal plugin is outside its plugin folder, or its namespace or name disagrees with its file's path.",
    consequence: 'Drupal never finds or loads the class, and reports no error.',
    fix: "Move the class to its module's `src/Plugin/mcp_server/Tool/`, with the namespace to match. For `mcp_server` 2.0.0-beta3 or older without a `composer.lock`, set `drupal.pluginDirectory: src/Plugin/Tool`.",
    example: {
      language: 'php',
      wrong: 'namespace Drupal\\acme\\Plugin\\Tool;',
      right: 'namespace Drupal\\acme\\Plugin\\mcp_server\\Tool;',
    },
  },
  'bridge-tool-missing': {
    severity: 'error',
    fixable: 'unsafe',
    summary: 'The `tool_id` of a bridge config matches no Tool API tool.',
    consequence: 'The bridge silently skips the config, so the tool is never listed.',
    fix: "Correct the `tool_id`, or add the folder that holds the tool's module to `drupal.include`.",
  },
  'bridge-key-unknown': {
    severity: 'warning',
    fixable: 'safe',
    summary: 'A bridge config has an unknown key that was probably meant to be `status` or `description`.',
    consequence: 'The key is ignored, so a tool that was meant to be disabled may be served.',
    fix: 'Correct the key.',
    example: { language: 'yaml', wrong: 'enabled: false', right: 'status: false' },
  },
  'bridge-not-served': {
    severity: 'warning',
    summary: 'The site has bridge configs for `mcp_server` 1.x, and the project does not say whether to serve them.',
    consequence: 'Their tools are checked, but not listed.',
    fix: 'To serve them, set `drupal.bridgeConfig: mcp_server.mcp_tool_config`. Otherwise turn this rule off.',
  },
  'attribute-missing': {
    severity: 'warning',
    summary:
      'A class in a plugin folder extends the base class for tools or resources, but has no attribute such as `#[Tool]`.',
    consequence: 'Drupal does not recognise the class as a plugin.',
    fix: 'Add the attribute, or make the class `abstract` if it is only a base.',
  },
  'attribute-argument-unknown': {
    severity: 'warning',
    fixable: 'safe',
    summary: 'A `#[Tool]` attribute or an input definition has an argument that the supported releases lack.',
    consequence:
      "Plugin discovery fails, unless the site's release of the module has the argument. The finding is an error if the installed module lacks it.",
    fix: "Check the name against the site's release of the module.",
    example: { language: 'php', wrong: 'readonly: TRUE,', right: 'readOnly: TRUE,' },
  },
  'attribute-argument-invalid': {
    severity: 'error',
    fixable: 'safe',
    summary: 'A `#[Tool]` attribute or an input definition lacks an argument, or has one that Drupal refuses.',
    consequence: 'Plugin discovery fails, so the site loses all of its tools.',
    fix: 'Give the argument a value of the type that it needs.',
    example: { language: 'php', wrong: "label: 'Send email',", right: "label: new TranslatableMarkup('Send email')," },
  },
  'class-missing': {
    severity: 'error',
    fixable: 'safe',
    summary: 'A Drupal plugin names a class that does not exist, most often because it is not imported.',
    consequence:
      'Plugin discovery or the call fails. The finding is only a warning if some calls may never reach that code.',
    fix: 'Import the class with `use`, or correct its name.',
  },
  'method-missing': {
    severity: 'error',
    fixable: 'safe',
    summary: 'A Drupal plugin lacks a method that its base class requires, such as `execute()` or `doExecute()`.',
    consequence: 'Loading the class is a fatal error, so the site loses all of its tools.',
    fix: 'Add the method.',
  },
  'method-incompatible': {
    severity: 'error',
    fixable: 'safe',
    summary: "A Drupal plugin's method overrides a final one, or disagrees with the signature that it inherits.",
    consequence: 'Loading the class is a fatal error, so the site loses all of its tools.',
    fix: 'Declare the method as the base class does.',
    example: {
      language: 'php',
      wrong: 'protected function checkAccess(AccountInterface $account): bool',
      right: 'public function checkAccess(AccountInterface $account): AccessResultInterface',
    },
  },
  'php-declaration-invalid': {
    severity: 'error',
    fixable: 'safe',
    summary: 'A Drupal plugin has a declaration that PHP or Drupal refuses, such as a duplicate import.',
    consequence: 'The class cannot be loaded or built.',
    fix: 'Correct the declaration.',
  },
  'php-suspect': {
    severity: 'warning',
    fixable: 'safe',
    summary: 'A Drupal plugin uses a name that was not found, passes or returns a wrong value, or lacks a `return`.',
    consequence: 'A call that reaches this code is likely to fail.',
    fix: 'Correct the code. If it is right, turn this rule off for the tool.',
  },
  'argument-undeclared': {
    severity: 'warning',
    fixable: 'safe',
    summary: 'A Drupal plugin reads an argument that its schema or its input definitions lack.',
    consequence: 'No caller is told to send it, so the tool gets no value.',
    fix: 'Correct the key, or declare the argument.',
    example: { language: 'php', wrong: "$arguments['subjet']", right: "$arguments['subject']" },
  },
  'constraint-invalid': {
    severity: 'error',
    fixable: 'safe',
    summary: 'A Tool API definition has a constraint that no module declares, or options that the constraint refuses.',
    consequence:
      'Every call that has a value for this definition fails. The finding is an error for a required input of a served tool, and otherwise a warning.',
    fix: 'Correct the constraint, or add the folder that holds its module to `drupal.include`.',
    example: { language: 'php', wrong: "['Lenght' => ['max' => 20]]", right: "['Length' => ['max' => 20]]" },
  },
  'data-type-unknown': {
    severity: 'error',
    fixable: 'safe',
    summary: 'A Tool API definition has a data type or an entity type that no module declares.',
    consequence:
      'Every call that has a value for this definition fails. The finding is an error for a required input of a served tool, and otherwise a warning.',
    fix: 'Correct the type, or add the folder that holds its module to `drupal.include`.',
    example: { language: 'php', wrong: "data_type: 'int',", right: "data_type: 'integer'," },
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
    consequence:
      'The gateway cannot apply the check. The site applies it, but to the account that the gateway signs in with, not to the caller.',
    fix: "Return only `AccessResult::allowedIfHasPermission($account, 'its name')`, or limit who may call the tool with the keys' scopes.",
  },
  'permission-unknown': {
    severity: 'warning',
    summary:
      'A tool needs a permission that no `*.permissions.yml` declares, and its module declares one with almost the same name.',
    consequence: 'No role can be granted it, so only administrators could use the tool.',
    fix: 'Correct the spelling, or declare the permission.',
  },
  'deriver-dynamic': {
    severity: 'warning',
    summary: 'A Drupal plugin has a deriver, which makes its tools on the running site.',
    consequence: 'Their ids cannot be known from the source, so they are not listed.',
    fix: 'Import the tools from the running site with `toolwright import UPSTREAM`.',
  },
  'php-byte-order-mark': {
    severity: 'warning',
    summary: 'A plugin, or a class that it needs, is saved with a byte order mark.',
    consequence: 'PHP treats the mark as output before the namespace, which by default is a fatal error.',
    fix: 'Save the file as UTF-8 without a BOM.',
  },
  'php-version': {
    severity: 'warning',
    fixable: 'safe',
    summary: 'An attribute or a constant uses syntax that only the newest PHP allows there.',
    consequence: 'On an older PHP, loading the class is a fatal error.',
    fix: 'Remove the cast. For an empty schema write `[]`, and for any other empty object `new \\stdClass()`.',
    example: { language: 'php', wrong: "'properties' => (object) [],", right: "'properties' => []," },
  },
} as const satisfies Catalogue;
