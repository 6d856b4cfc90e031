import { literal } from '../quoting.js';

/** The declarations of one generated file, in an order in which they can run. */
export class Source {
  /** Those of Ajv's that have been declared. */
  readonly constants = new Set<string>();
  readonly #declarations: string[] = [];
  readonly #counts = new Map<string, number>();

  name(stem: string): string {
    const count = (this.#counts.get(stem) ?? 0) + 1;
    this.#counts.set(stem, count);
    return `${stem}${count}`;
  }

  add(code: string): void {
    this.#declarations.push(code);
  }

  declare(stem: string, value: string): string {
    const name = this.name(stem);
    this.add(`const ${name} = ${value};`);
    return name;
  }

  /** Keeps a place for a declaration whose text is not known yet. */
  reserve(): (code: string) => void {
    const index = this.#declarations.push('') - 1;
    return (code) => {
      this.#declarations[index] = code;
    };
  }

  toString(): string {
    return this.#declarations.join('\n\n');
  }
}

/** An object expression with some members that are data and some that are code. Undefined ones are left out. */
export function record(data: object, code: Readonly<Record<string, string | undefined>> = {}): string {
  const quoted = Object.entries(data).map(([key, value]) => [key, value === undefined ? value : literal(value, 1)]);
  const members = [...quoted, ...Object.entries(code)].filter(([, text]) => text !== undefined);
  return members.length > 0 ? `{ ${members.map(([key, text]) => `${key}: ${text}`).join(', ')} }` : '{}';
}

export function regularExpression(pattern: string): string {
  return `new RegExp(${literal(pattern)}, 'u')`;
}
