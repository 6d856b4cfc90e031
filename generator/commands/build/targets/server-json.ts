// The entry of an npm package in the MCP registry.
import type { Report } from '../../../diagnostics/finding.js';
import { type PackageFields, withoutScope } from './package-fields.js';
import { permissionsOf, settingsOf } from './settings.js';
import type { Project } from './target.js';

const SCHEMA = 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json';
const MAX_DESCRIPTION = 100;

/** Undefined if the project has no name in the registry. */
export function serverJson(
  project: Project,
  fields: PackageFields,
  { name: identifier, version }: { name: string; version: string },
  report: Report,
): { readonly name: string; readonly [key: string]: unknown } | undefined {
  const github = fields.github();
  const name =
    fields.written.mcpName === undefined
      ? github && `io.github.${github.owner}/${withoutScope(identifier)}`
      : fields.required('mcpName');
  if (name === undefined) {
    const message = 'package.json has no `mcpName` and no `repository` on GitHub, so dist/ gets no server.json.';
    report({ code: 'registry-name-missing', message, span: fields.spanOf('mcpName') });
    return undefined;
  }
  const description = fields.required('description');
  const { length } = [...description];
  if (length > MAX_DESCRIPTION) {
    report({
      code: 'package-field-invalid',
      message: `The description has ${length} characters, and the MCP registry takes at most ${MAX_DESCRIPTION}.`,
      hint: 'Shorten it. The README has room for the rest.',
      span: fields.spanOf('description'),
    });
  }
  const environmentVariables = settingsOf(project).map(({ variable, type, ...setting }) => ({
    name: variable,
    description: setting.description,
    format: type,
    isRequired: setting.isRequired,
    isSecret: setting.isSecret,
    default: setting.default?.toString(),
    choices: setting.choices,
  }));
  return {
    $schema: SCHEMA,
    name,
    description,
    version,
    websiteUrl: fields.homepage(),
    repository: github && { url: github.url, source: 'github' },
    packages: [
      {
        registryType: 'npm',
        identifier,
        version,
        runtimeHint: 'npx',
        transport: { type: 'stdio' },
        environmentVariables,
        packageArguments: argumentsOf(project),
      },
    ],
  };
}

function argumentsOf(project: Project): object[] {
  const permissions = permissionsOf(project);
  const args = project.host?.args;
  const permission = {
    type: 'named',
    name: '--permission',
    description: 'Serves the tools that need this permission.',
    isRepeated: true,
    choices: permissions,
  };
  const positional = args && {
    type: 'positional',
    valueHint: args.name,
    description: args.description,
    isRequired: args.required ?? false,
    isRepeated: true,
  };
  return [...(permissions.length > 0 ? [permission] : []), ...(positional ? [positional] : [])];
}
