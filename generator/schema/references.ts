import { isObject, type JsonObject, pointerKeys, valueAt } from '../../runtime/shared/json.js';
import { remember } from '../helpers.js';
import { subschemasOf } from './walk.js';

export function referenceTarget(root: JsonObject, reference: string): JsonObject | boolean | undefined {
  return new References(root).resolve(reference);
}

/** Finds what the `$ref`s of one schema point at. It never leaves that schema. */
export class References {
  readonly #recursion = new Map<JsonObject, boolean>();
  #named: Map<string, JsonObject> | undefined;

  constructor(private readonly root: JsonObject) {}

  resolve(reference: string): JsonObject | boolean | undefined {
    const hash = reference.includes('#') ? reference.indexOf('#') : reference.length;
    const [address, fragment] = [reference.slice(0, hash), reference.slice(hash) || '#'];
    const document = address === '' ? this.root : this.#names().get(address);
    const keys = pointerKeys(fragment);
    const target = document && (keys ? valueAt(document, keys) : this.#names().get(fragment));
    return isObject(target) || typeof target === 'boolean' ? target : undefined;
  }

  /** Whether expanding `target` would meet a reference to it again. */
  recurses(target: JsonObject): boolean {
    const follows = (keyword: string): boolean => keyword !== '$defs' && keyword !== 'definitions';
    return remember(this.#recursion, target, () => this.#reaches(target, follows));
  }

  /** Whether it meets itself without stepping into a property or an item, so that validation would never end. */
  loops(target: JsonObject): boolean {
    return this.#reaches(target, (keyword) => /^(allOf|anyOf|oneOf|not|if|then|else|dependentSchemas)$/.test(keyword));
  }

  #reaches(target: JsonObject, follows: (keyword: string) => boolean): boolean {
    const seen = new Set([target]);
    for (const node of seen) {
      const referenced = typeof node.$ref === 'string' ? this.resolve(node.$ref) : undefined;
      const children = subschemasOf(node).flatMap(([keys, child]) => (follows(keys[0] as string) ? [child] : []));
      for (const next of [referenced, ...children]) {
        if (next === target) return true;
        if (isObject(next)) seen.add(next);
      }
    }
    return false;
  }

  #names(): Map<string, JsonObject> {
    if (this.#named) return this.#named;
    this.#named = new Map();
    const seen = new Set<unknown>([this.root]);
    for (const node of seen) {
      if (!isObject(node)) continue;
      if (typeof node.$anchor === 'string') this.#named.set(`#${node.$anchor}`, node);
      if (typeof node.$id === 'string') this.#named.set(node.$id.replace(/#$/, ''), node);
      for (const [, child] of subschemasOf(node)) seen.add(child);
    }
    return this.#named;
  }
}
