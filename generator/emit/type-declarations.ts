import type { JSONSchema } from 'json-schema-to-typescript';
import { isObject, type JsonObject } from '../../runtime/shared/json.js';
import { type TypeRequest, TypeView } from './type-view.js';

const OPTIONS = {
  format: false,
  bannerComment: '',
  additionalProperties: false,
  $refOptions: { resolve: { external: false, file: false, http: false } },
} as const;

/** `export type Name = …`, and one more declaration for each target of a reference. */
export async function declareType(request: TypeRequest): Promise<string> {
  const view = new TypeView(request);
  const declarations: string[] = [];
  // The loop also sees the targets that it adds.
  for (const [schema, name] of view.targets) {
    const reduced = view.convert(schema);
    const expression = request.isWritten ? await throughLibrary(reduced) : backToType(reduced);
    declarations.push(`export type ${name} = ${view.restore(layOut(expression))};`);
  }
  return declarations.join('\n\n');
}

async function throughLibrary(schema: JsonObject): Promise<string> {
  const { compile } = await import('json-schema-to-typescript');
  // Wrapped, so that it comes back as an expression: an alias, unlike an interface, is assignable to a record.
  const code = await compile(
    { type: 'object', properties: { it: schema }, required: ['it'] } as JSONSchema,
    'Wrapper',
    OPTIONS,
  );
  return code
    .slice(code.indexOf('\nit: ') + '\nit: '.length, code.lastIndexOf('\n}'))
    .replace(/\/\*\*\n \* (\$text\d+\$)\n(?: \*.*\n)*? \*\//g, '//$1')
    .replace(/\/\*\*\n(?: \*.*\n)*? \*\/\n/g, '')
    .replace(/\]\|\[/g, '] | [');
}

/** A schema that came from a type reads straight back as one. The library would add a quarter to such a build. */
function backToType(schema: JsonObject): string {
  const { tsType, type, anyOf, allOf, items, minItems, additionalItems } = schema;
  const each = (schemas: unknown): string[] => (schemas as JsonObject[]).map(backToType);
  if (typeof tsType === 'string') return tsType;
  if (anyOf || allOf) return `(${each(anyOf ?? allOf).join(anyOf ? ' | ' : ' & ')})`;
  if (type === 'object') return `{\n${membersOf(schema).join('\n')}\n}`;
  if (type !== 'array') return type === 'integer' ? 'number' : String(type);
  if (isObject(items)) return `${backToType(items)}[]`;
  const elements = each(items).map((element, index) => (index < Number(minItems) ? element : `${element}?`));
  return `[${[...elements, ...(isObject(additionalItems) ? [`...${backToType(additionalItems)}[]`] : [])].join(', ')}]`;
}

function membersOf({ properties, required, additionalProperties: others }: JsonObject): string[] {
  const members = Object.entries(properties as Record<string, JsonObject>).map(([name, property]) => {
    const member = `${name}${(required as string[]).includes(name) ? '' : '?'}: ${backToType(property)}`;
    return property.description ? `//${property.description}\n${member}` : member;
  });
  return others ? [...members, `[k: string]: ${isObject(others) ? backToType(others) : 'unknown'}`] : members;
}

/** The library's own formatter would triple its time. With users' text swapped out, counting braces is enough. */
function layOut(expression: string): string {
  let depth = 0;
  return expression
    .replace(/(?<=^|: )\(([\w$]+(?: \| [\w$]+)*)\)$/gm, '$1')
    .split('\n')
    .filter((line) => line !== '')
    .map((line, index, lines) => {
      if (line.startsWith('}')) depth--;
      const isComment = line.startsWith('//');
      const ends = !isComment && !line.endsWith('{') && index < lines.length - 1;
      const text = `${'  '.repeat(depth)}${isComment ? line.slice(2) : line}${ends ? ';' : ''}`;
      if (line.endsWith('{')) depth++;
      return text;
    })
    .join('\n');
}
