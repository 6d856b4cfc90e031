import type { TreeNode } from '../../client/answers.js';

export interface Row {
  readonly entry: TreeNode;
  /** From 1, as is `position`. */
  readonly level: number;
  readonly position: number;
  readonly siblings: number;
  /** Undefined where there is nothing to expand. */
  readonly isExpanded?: boolean;
}

/** A tree of up to this many tools starts fully open. */
const SMALL_TREE = 40;

/** The caller's tools, and which nodes are open. */
export class ToolTree {
  readonly #entries = new Map<string, TreeNode>();
  readonly #expanded: Set<string>;

  constructor(private readonly root: TreeNode) {
    const add = (entry: TreeNode): void => {
      this.#entries.set(entry.path, entry);
      entry.children?.forEach(add);
    };
    add(root);
    this.#expanded = new Set(this.size <= SMALL_TREE ? this.#entries.keys() : []);
  }

  get size(): number {
    return this.root.tools ?? 0;
  }

  at(path: string): TreeNode | undefined {
    return this.#entries.get(path);
  }

  setExpanded(path: string, isExpanded: boolean): void {
    if (isExpanded) this.#expanded.add(path);
    else this.#expanded.delete(path);
  }

  reveal(path: string): void {
    for (let above = parentOf(path); above !== ''; above = parentOf(above)) this.#expanded.add(above);
  }

  rows({ children = [] }: TreeNode = this.root, level = 1): Row[] {
    return children.flatMap((entry, index) => {
      const isExpanded = entry.children && this.#expanded.has(entry.path);
      const row = { entry, level, position: index + 1, siblings: children.length, isExpanded };
      return isExpanded ? [row, ...this.rows(entry, level + 1)] : row;
    });
  }

  /** The tools that hold every word, with those that hold them all in the path first. */
  filter(query: string): TreeNode[] {
    const words = query.toLowerCase().split(/\s+/);
    const matches = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
    const byPath: TreeNode[] = [];
    const others: TreeNode[] = [];
    for (const entry of this.#entries.values()) {
      if (entry.kind !== 'tool') continue;
      if (matches(entry.path)) byPath.push(entry);
      else if (matches(`${entry.path} ${entry.wireName} ${entry.description}`)) others.push(entry);
    }
    return byPath.concat(others);
  }
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}
