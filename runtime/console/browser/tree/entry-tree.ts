import type { TreeNode } from '../gateway/types.js';

export interface Row {
  readonly entry: TreeNode;
  /** From 1, as is `position`. */
  readonly level: number;
  readonly position: number;
  readonly siblings: number;
  /** Undefined where there is nothing to expand. */
  readonly isExpanded?: boolean;
}

/** The caller's tools, resources and prompts. */
export class EntryTree {
  readonly #nodes = new Map<string, TreeNode>();
  readonly entries: readonly TreeNode[];
  readonly root: TreeNode;

  constructor(root: TreeNode) {
    this.root = sorted(root);
    const add = (node: TreeNode): void => {
      this.#nodes.set(node.path, node);
      node.children?.forEach(add);
    };
    add(this.root);
    this.entries = [...this.#nodes.values()].filter(({ kind }) => kind !== 'node');
  }

  at(path: string): TreeNode | undefined {
    return this.#nodes.get(path);
  }

  rows(isOpen: (path: string) => boolean, { children = [] }: TreeNode = this.root, level = 1): Row[] {
    return children.flatMap((entry, index) => {
      const isExpanded = entry.children && isOpen(entry.path);
      const row = { entry, level, position: index + 1, siblings: children.length, isExpanded };
      return isExpanded ? [row, ...this.rows(isOpen, entry, level + 1)] : row;
    });
  }

  /**
   * The entries that hold every word, and those that the gateway has `ranked`. A path or a label that starts with the
   * query comes before them all.
   */
  find(query: string, ranked: readonly TreeNode[] = []): TreeNode[] {
    const wanted = query.toLowerCase().replace(/^\/+/, '');
    const words = wanted.split(/\s+/);
    const holds = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
    const matches = this.entries.filter((each) =>
      holds([each.path, each.wireName, each.title, each.description].join(' ')),
    );
    const starting = matches.filter(({ path, title }) =>
      [path, title].some((text) => text?.toLowerCase().startsWith(wanted)),
    );
    const known = ranked.flatMap(({ path }) => this.at(path) ?? []);
    return [...new Set([...starting, ...known, ...matches.filter(({ path }) => holds(path)), ...matches])];
  }
}

/** The gateway lists one kind of entry after another. */
function sorted(node: TreeNode): TreeNode {
  return { ...node, children: node.children?.map(sorted).sort((left, right) => (left.path < right.path ? -1 : 1)) };
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function entriesBelow({ tools = 0, resources = 0, prompts = 0 }: TreeNode): number {
  return tools + resources + prompts;
}

/** Such as `3 tools, 1 prompt`. */
export function censusOf({ tools = 0, resources = 0, prompts = 0 }: TreeNode): string {
  const counts = Object.entries({ tool: tools, resource: resources, prompt: prompts }).filter(([, count]) => count > 0);
  return counts.map(([noun, count]) => countOf(count, noun)).join(', ') || '0 tools';
}

export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}
