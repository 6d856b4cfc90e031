import { DELIVERY_CHOICES } from '../../../runtime/shared/contract.js';
import { isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { RegistryTool } from '../../../runtime/shared/registry.js';
import type { Config } from '../../config/config.js';
import { loaderView } from '../../emit/handlers.js';
import type { Names } from '../../emit/identifiers.js';
import { present } from '../../emit/quoting.js';
import type { TypeRequest } from '../../emit/type-view.js';
import type { HandlerReference } from '../../model/definition.js';
import { walkSchema } from '../../schema/walk.js';
import { portablePath } from '../../source/paths.js';
import type { Tool } from './tool.js';

export function typesView(tool: Tool, { stem }: Names): { entry: object; requests: TypeRequest[] } {
  const input = { schema: tool.argumentSchema, isWritten: tool.writtenSchemas.includes('inputSchema') };
  const requests: TypeRequest[] = [{ ...input, name: `${stem}Input` }];
  if (hasArgumentsType(tool)) requests.push({ ...input, name: `${stem}Arguments`, withDefaults: true });
  if (tool.resultSchema) {
    requests.push({
      name: `${stem}Output`,
      schema: tool.resultSchema,
      isWritten: tool.writtenSchemas.includes('outputSchema'),
    });
  }
  const output = tool.resultSchema ? `${stem}Output` : 'unknown';
  return {
    entry: { path: tool.path, input: `${stem}Input`, output, choices: DELIVERY_CHOICES[tool.delivery] },
    requests,
  };
}

/** A handler is checked against the schemas that were written out; the others came from its own types. */
export function isChecked(tool: Tool, field: 'inputSchema' | 'outputSchema'): boolean {
  return tool.provider.kind === 'handler' && tool.writtenSchemas.includes(field);
}

function hasArgumentsType(tool: Tool): boolean {
  return isChecked(tool, 'inputSchema') && walkSchema(tool.argumentSchema).some(([schema]) => 'default' in schema);
}

function handlerView(tool: Tool, handler: HandlerReference, { stem }: Names, directory: string, config: Config) {
  const input = isChecked(tool, 'inputSchema')
    ? `types.${stem}${hasArgumentsType(tool) ? 'Arguments' : 'Input'}`
    : undefined;
  const typeArguments = isChecked(tool, 'outputSchema') ? `${input ?? 'never'}, types.${stem}Output` : input;
  return {
    ...loaderView(handler, typeArguments ? `Handler<${typeArguments}>` : 'Handler', 'execute', directory, config),
    fields: present({
      checksAccess: handler.checksAccess || undefined,
      derivative: tool.derivative,
      configuration: Object.keys(tool.configuration).length > 0 ? tool.configuration : undefined,
    }),
  };
}

/** What a client is sent for the tool. */
function advertised(tool: Tool): object {
  const { path, wireName, title, description, inputSchema, outputSchema, annotations, icons, _meta } = tool;
  return { path, wireName, title, description, inputSchema, outputSchema, annotations, icons, _meta };
}

export function registryView(tool: Tool, names: Names, config: Config): object {
  const { provider, permissions, delivery, timeoutMs, device } = tool;
  const headers = headerArguments(tool.argumentSchema);
  return {
    identifier: names.identifier,
    source: sourceOf(tool, config),
    fields: present({
      ...advertised(tool),
      listedSchema: tool.listedSchema,
      resultSchema: separateResult(tool),
      permissions,
      delivery,
      timeoutMs,
      headerArguments: headers.length > 0 ? headers : undefined,
    }),
    ...(device !== undefined
      ? { provider: { kind: 'device', device } }
      : provider.kind === 'handler'
        ? { handler: handlerView(tool, provider, names, config.out, config) }
        : { provider }),
  };
}

export function commandView(tool: Tool, names: Names, directory: string, config: Config): object {
  const { path, resultSchema, timeoutMs } = tool;
  const handler = handlerView(tool, tool.provider as HandlerReference, names, directory, config);
  const fields = present({ path, resultSchema, timeoutMs, ...handler.fields });
  return { identifier: names.identifier, source: sourceOf(tool, config), fields, handler };
}

export function catalogView(tool: Tool, config: Config): object {
  const { provider, device, delivery, permissions } = tool;
  return {
    ...advertised(tool),
    listedSchema: tool.listedSchema,
    resultSchema: separateResult(tool),
    delivery,
    permissions,
    provider:
      device === undefined
        ? { kind: provider.kind, upstream: provider.kind === 'upstream' ? provider.upstream : undefined }
        : { kind: 'device', device },
    source: sourceOf(tool, config),
  };
}

function separateResult({ resultSchema, delivery }: Tool): JsonObject | undefined {
  return delivery === 'realtime' ? undefined : resultSchema;
}

function sourceOf({ definition }: Tool, config: Config): string {
  return portablePath(config.root, definition.span.file);
}

function headerArguments(schema: JsonObject, keys: string[] = []): NonNullable<RegistryTool['headerArguments']> {
  return Object.entries(isObject(schema.properties) ? schema.properties : {}).flatMap(([key, property]) => {
    if (!isObject(property)) return [];
    const header = property['x-mcp-header'];
    return typeof header === 'string' ? [{ keys: [...keys, key], header }] : headerArguments(property, [...keys, key]);
  });
}
