// Schemas are most of a large registry. V8 reads them several times as fast from JSON as from object literals.
import { allocateNames } from '../../emit/identifiers.js';
import type { Tool } from '../../kinds/tool/tool.js';

/** JSON, by a tool's identifier and the name of the field. */
export type SchemaTexts = ReadonlyMap<string, Readonly<Record<string, string | undefined>>>;

const TOOL = /^const (\w+): RegistryTool = \{\n.*?^\};$/gms;
const SCHEMA = /^ {2}(\w+Schema): \{\n.*?^ {2}\}/gms;

export function schemaTexts(tools: readonly Tool[]): SchemaTexts {
  return new Map(
    allocateNames(tools).map(({ identifier }, index) => {
      const { inputSchema, outputSchema } = tools[index] as Tool;
      return [identifier, { inputSchema: JSON.stringify(inputSchema), outputSchema: JSON.stringify(outputSchema) }];
    }),
  );
}

/** The generated registry.ts with its schemas as JSON. Every line keeps its number. */
export function withSchemaTexts(registry: string, texts: SchemaTexts): string {
  return registry.replace(TOOL, (tool, identifier) =>
    tool.replace(SCHEMA, (member, field) => {
      const text = texts.get(identifier)?.[field];
      return text ? `  ${field}: JSON.parse(${JSON.stringify(text)})${member.replace(/[^\n]+/g, '')}` : member;
    }),
  );
}
