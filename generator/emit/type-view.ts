import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { References } from '../schema/references.js';
import { comment, literal } from './quoting.js';

export interface TypeRequest {
  readonly name: string;
  readonly schema: JsonObject;
  /** Whether the author wrote the schema out, as opposed to its coming from a type. */
  readonly isWritten: boolean;
  /** The handler's view, in which a property with a default is always there. */
  readonly withDefaults?: boolean;
}

// The library reads some property names as its own markers, and loses `__proto__`.
const RISKY_NAME = /^(__proto__|constructor|hasOwnProperty|toString|valueOf|length|\[k: string\]|\$.*|.*[^ -~].*)$/s;

/**
 * Rewrites a schema to the few keywords that shape a type. Users' text is swapped for tokens on the way in, so the
 * library cannot paste it in as code, fetch it as a reference or use it as a name.
 */
export class TypeView {
  readonly targets: Map<JsonObject, string>;
  readonly #references: References;
  readonly #texts: string[] = [];

  constructor(private readonly request: TypeRequest) {
    this.#references = new References(request.schema);
    this.targets = new Map([[request.schema, request.name]]);
  }

  restore(code: string): string {
    return code.replace(
      /^( *)(.*)$/gm,
      (_line, margin: string, rest: string) =>
        margin +
        rest.replace(/\$text(\d+)\$/g, (_token, index) =>
          (this.#texts[index] as string).replaceAll('\n', `\n${margin}`),
        ),
    );
  }

  convert(schema: Json | undefined): JsonObject {
    if (!isObject(schema)) return schema === false ? { tsType: 'never' } : { tsType: 'unknown' };
    const parts = [this.#own(schema), this.#reference(schema.$ref)];
    for (const branches of [schema.anyOf, schema.oneOf]) {
      if (Array.isArray(branches)) parts.push({ anyOf: branches.map((branch) => this.convert(branch)) });
    }
    if (Array.isArray(schema.allOf)) parts.push(...schema.allOf.map((branch) => this.convert(branch)));
    const present = parts.filter((part) => part !== undefined);
    return present.length > 1 ? { allOf: present } : (present[0] ?? { tsType: 'unknown' });
  }

  #reference(reference: Json | undefined): JsonObject | undefined {
    const target = typeof reference === 'string' ? this.#references.resolve(reference) : undefined;
    if (!isObject(target)) return undefined;
    const label = String(reference)
      .replace(/^.*[/#]/, '')
      .replace(/[^a-zA-Z0-9]/g, '');
    const taken = [...this.targets.values()].includes(`${this.request.name}_${label}`);
    if (!this.targets.has(target))
      this.targets.set(target, `${this.request.name}_${label}${taken ? `_${this.targets.size}` : ''}`);
    return { tsType: this.targets.get(target) as string };
  }

  /** The type that a node's own keywords give, leaving its branches and reference aside. */
  #own(schema: JsonObject): JsonObject | undefined {
    const values = 'const' in schema ? [schema.const] : schema.enum;
    if (Array.isArray(values)) return { tsType: `(${this.#token(values.map((value) => literal(value)).join(' | '))})` };
    const implied = schema.properties ? 'object' : schema.items || schema.prefixItems ? 'array' : [];
    const types = [schema.type ?? implied, schema.nullable === true && schema.type ? 'null' : []].flat();
    const hasBranches = schema.anyOf || schema.oneOf || schema.allOf || schema.$ref;
    if (
      types.length === 0 ||
      (hasBranches && String(types) === 'object' && Object.keys(schema.properties ?? {}).length === 0)
    ) {
      return undefined;
    }
    const options = types.map((type) =>
      type === 'object' ? this.#object(schema) : type === 'array' ? this.#array(schema) : { type },
    );
    return options.length > 1 ? { anyOf: options } : options[0];
  }

  #array({ prefixItems, items, minItems, maxItems }: JsonObject): JsonObject {
    if (!Array.isArray(prefixItems)) return { type: 'array', items: this.convert(items) };
    const isClosed = items === false || (typeof maxItems === 'number' && maxItems <= prefixItems.length);
    return {
      type: 'array',
      items: prefixItems.map((element) => this.convert(element)),
      minItems: Math.min(Number(minItems ?? 0), prefixItems.length),
      additionalItems: !isClosed && this.convert(items),
    };
  }

  #object(schema: JsonObject): JsonObject {
    const listed = new Set((schema.required as string[] | undefined) ?? []);
    const declared = new Map(Object.entries((schema.properties as JsonObject | undefined) ?? {}));
    for (const name of listed) if (!declared.has(name)) declared.set(name, schema.additionalProperties ?? true);
    const others = [
      ...Object.values((schema.patternProperties as JsonObject | undefined) ?? {}),
      schema.additionalProperties ?? declared.size === 0,
    ];
    const rest = others.filter((other) => other !== false).map((other) => this.convert(other));
    if (declared.size === 0 && rest.length === 0) return { tsType: 'Record<string, never>' };
    const properties: JsonObject = {};
    const required: string[] = [];
    for (const [name, property] of declared) {
      const key = RISKY_NAME.test(name) || !/^[a-zA-Z_]\w*$/.test(name) ? this.#token(literal(name)) : name;
      const description = isObject(property) ? this.#comment(property) : undefined;
      properties[key] = { ...this.convert(property), ...(description && { description }) };
      if (listed.has(name) || (this.request.withDefaults && isObject(property) && 'default' in property))
        required.push(key);
    }
    // TypeScript holds the named properties to the index signature too, so beside them it can only say `unknown`.
    const additionalProperties = rest.length > 0 && (declared.size > 0 || { anyOf: rest });
    return { type: 'object', properties, required, additionalProperties };
  }

  #comment({ description, default: fallback, deprecated }: JsonObject): string | undefined {
    const lines = typeof description === 'string' && description ? description.split(/\r?\n/).map(comment) : [];
    if (fallback !== undefined) lines.push(`@default ${comment(JSON.stringify(fallback))}`);
    if (deprecated === true) lines.push('@deprecated');
    if (lines.length === 0) return undefined;
    return this.#token(
      lines.length === 1
        ? `/** ${lines[0]} */`
        : ['/**', ...lines.map((line) => ` * ${line}`.trimEnd()), ' */'].join('\n'),
    );
  }

  #token(code: string): string {
    return `$text${this.#texts.push(code) - 1}$`;
  }
}
