// Writes the functions that drop `null`s, fill in defaults and prune. Each returns a copy, and changes nothing.
import type { JsonObject } from '../../../runtime/shared/json.js';
import { access, literal } from '../quoting.js';
import type { Checks } from './checks.js';
import { type Job, type Member, planShapes, type Shape } from './plan-shapes.js';
import { regularExpression, type Source } from './source.js';

/** The name of the function for the root, or undefined if the schema needs none. */
export function writeShapes(root: JsonObject, job: Job, checks: Checks, source: Source): string | undefined {
  const stem = job === 'prune' ? 'prune' : 'prepare';
  const names = new Map(planShapes(root, job, checks.facts).map((shape) => [shape, source.name(stem)]));
  const writer = new ShapeWriter(names, source);
  for (const [shape, name] of names) {
    const { choice, isReferenced } = shape;
    let body: string[];
    if (choice) {
      const branches = `[${choice.branches.map((branch) => String(writer.nameOf(branch))).join(', ')}]`;
      const values = [checks.union(choice.owner, choice.union), branches, 'value', writer.nameOf(choice.outer)];
      body = [`return support.${stem}Union(${values.filter(Boolean).join(', ')});`];
    } else {
      body = [...writer.items(shape), ...writer.members(shape)];
    }
    if (isReferenced) source.add(declare(name, [`return support.rememberShape(${name}Once, value);`]));
    source.add(declare(isReferenced ? `${name}Once` : name, body));
  }
  return [...names.values()][0];
}

function declare(name: string, body: readonly string[]): string {
  return [`function ${name}(value) {`, ...indent(body), '}'].join('\n');
}

function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

class ShapeWriter {
  constructor(
    private readonly names: ReadonlyMap<Shape, string>,
    private readonly source: Source,
  ) {}

  nameOf(shape: Shape | undefined): string | undefined {
    return shape && this.names.get(shape);
  }

  items({ items = [] }: Shape): string[] {
    const shaped = items.map((shape) => this.nameOf(shape)).map((name) => (name ? `${name}(item)` : 'item'));
    if (shaped.every((code) => code === 'item')) return [];
    const choice = shaped.map((code, index) => (index < shaped.length - 1 ? `index === ${index} ? ${code} : ` : code));
    return [
      `if (Array.isArray(value)) return value.map((item${shaped.length > 1 ? ', index' : ''}) => ${choice.join('')});`,
    ];
  }

  members(shape: Shape): string[] {
    const properties = [...(shape.properties ?? [])];
    const others = this.#others(shape);
    const cases = new Map<string, string[]>();
    for (const [key, member] of properties) {
      const action = this.#action(member);
      if (action || others.length > 0) cases.set(action, [...(cases.get(action) ?? []), `case ${literal(key)}:`]);
    }
    const clauses = [...cases].flatMap(([action, labels]) => [
      ...labels,
      ...indent([action, 'break;'].filter(Boolean)),
    ]);
    if (others.length > 0) clauses.push('default: {', ...indent(others), '}');
    const loop = [
      'for (const key of Object.keys(copy)) {',
      ...indent(['switch (key) {', ...indent(clauses), '}']),
      '}',
    ];
    const work = [
      ...(clauses.length > 0 ? loop : []),
      ...properties.flatMap(([key, member]) => this.#default(key, member)),
    ];
    if (work.length === 0) return ['return value;'];
    return [
      'if (!support.isObject(value)) return value;',
      'const copy = support.copy(value);',
      ...work,
      'return copy;',
    ];
  }

  #action({ shape, isPruned, dropsNull }: Member): string {
    if (isPruned) return 'support.drop(copy, key);';
    const name = this.nameOf(shape);
    const steps = [
      dropsNull && 'if (copy[key] === null) support.drop(copy, key);',
      name && `copy[key] = ${name}(copy[key]);`,
    ];
    return steps.filter(Boolean).join(' else ');
  }

  /** For a key that is not declared by name. */
  #others({ patterns = new Map(), overlap, others = {} }: Shape): string[] {
    const actions = [...patterns.values(), overlap ?? {}, others].map((member) => this.#action(member));
    if (actions.every((action) => !action)) return [];
    if (patterns.size === 0) return actions.slice(-1);
    const list = this.source.declare('patterns', `[${[...patterns.keys()].map(regularExpression).join(', ')}]`);
    const tests = [
      ...Array.from(patterns, (_, index) => `matched.length === 1 && matched[0] === ${list}[${index}]`),
      'matched.length > 1',
      'matched.length === 0',
    ];
    return [
      `const matched = ${list}.filter((pattern) => pattern.test(key));`,
      ...actions.flatMap((action, index) => (action ? [`if (${tests[index]}) ${action}`] : [])),
    ];
  }

  #default(key: string, { fallback, shape }: Member): string[] {
    if (fallback === undefined) return [];
    const name = typeof fallback === 'object' && fallback !== null ? this.nameOf(shape) : undefined;
    const [quotedKey, value] = [literal(key), literal(fallback, 1)];
    let set = `copy${access(key)} = ${value};`;
    if (name) set = `support.fill(copy, ${quotedKey}, ${value}, ${name});`;
    else if (key === '__proto__') set = `support.setOwn(copy, ${quotedKey}, ${value});`;
    return [`if (!Object.hasOwn(copy, ${quotedKey})) ${set}`];
  }
}
