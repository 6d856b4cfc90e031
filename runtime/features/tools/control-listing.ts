// The compiler gives the registry's tools the form that the project's clients accept. The control tools' arguments
// are flat, so little is left to do for them here.

import type { JsonObject } from '../../shared/json.js';
import type { JsonSchema, SchemaSubset } from '../../shared/registry.js';
import type { ControlTool } from './control-tools.js';

const REWRITES: Readonly<Record<SchemaSubset, (schema: JsonSchema) => JsonSchema>> = {
  gemini: (schema) => withoutClosure(mapProperties(schema, withoutClosure)),
  'openai-strict'(schema) {
    const required = (schema.required ?? []) as string[];
    // The gateway takes `null` for an argument that is left out.
    const nullable = mapProperties(schema, (property, name) =>
      required.includes(name) ? property : { ...property, type: [property.type, 'null'] },
    );
    return { ...nullable, required: Object.keys(schema.properties as JsonObject) };
  },
};

export function listedIn(subset: SchemaSubset | undefined, tool: ControlTool): ControlTool {
  return subset ? { ...tool, listedSchema: REWRITES[subset](tool.inputSchema) } : tool;
}

function withoutClosure({ additionalProperties: _, ...rest }: JsonSchema): JsonSchema {
  return rest;
}

function mapProperties(schema: JsonSchema, convert: (property: JsonSchema, name: string) => JsonSchema): JsonSchema {
  const properties = Object.entries(schema.properties as Record<string, JsonSchema>);
  return { ...schema, properties: Object.fromEntries(properties.map(([name, it]) => [name, convert(it, name)])) };
}
