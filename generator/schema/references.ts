import { isObject, type JsonObject, pointerKeys, valueAt } from '../../runtime/shared/json.js';
import { attempt, remember } from '../helpers.js';
import { subschemasOf } from './walk.js';

/** What a relative `$id` is read against, where the root has none. */
const ROOT_ADDRESS = 'schema:/root';

export function referenceTarget(root: JsonObject, reference: string): JsonObject | boolean | undefined {
  return new References(root).resolve(reference);
}

/** Finds what the `$ref`s of one schema point at. It never leaves that schema. */
export class References {
  readonly #recursion = new Map<JsonObject, boolean>();
  readonly #bases = new Map<JsonObject, string>();
  #named: Map<string, JsonObject> | undefined;

  constructor(private readonly root: JsonObject) {}

  /** `from` is the schema that holds the reference. Under a nested `$id`, the reference is first read against that. */
  resolve(reference: string, from?: JsonObject): JsonObject | boolean | undefined {
    const hash = reference.includes('#') ? reference.indexOf('#') : reference.length;
    const [address, fragment] = [reference.slice(0, hash), reference.slice(hash) || '#'];
    const keys = pointerKeys(fragment);
    const find = (document: JsonObject | undefined, anchor: string): JsonObject | boolean | undefined => {
      const target = document && (keys ? valueAt(document, keys) : this.#names().get(anchor));
      return isObject(target) || typeof target === 'boolean' ? target : undefined;
    };
    const named = from && this.#names();
    const base = from && this.#bases.get(from);
    const absolute = base && absoluteAddress(address, base);
    const scoped = absolute ? find(named?.get(absolute), absolute + fragment) : undefined;
    return scoped ?? find(address === '' ? this.root : this.#names().get(address), fragment);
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
      const referenced = typeof node.$ref === 'string' ? this.resolve(node.$ref, node) : undefined;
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
    this.#named = new Map([[ROOT_ADDRESS, this.root]]);
    this.#bases.set(this.root, ROOT_ADDRESS);
    for (const [node, outer] of this.#bases) {
      const id = typeof node.$id === 'string' ? node.$id.replace(/#$/, '') : undefined;
      const base = (id && !id.startsWith('#') && absoluteAddress(id, outer)) || outer;
      this.#bases.set(node, base);
      if (id !== undefined) this.#named.set(id, node);
      if (base !== outer) this.#named.set(base, node);
      if (typeof node.$anchor === 'string')
        this.#named.set(`#${node.$anchor}`, node).set(`${base}#${node.$anchor}`, node);
      for (const [, child] of subschemasOf(node))
        if (isObject(child) && !this.#bases.has(child)) this.#bases.set(child, base);
    }
    return this.#named;
  }
}

function absoluteAddress(address: string, base: string): string | undefined {
  return address === '' ? base : attempt(() => new URL(address, base).href);
}
