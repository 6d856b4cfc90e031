import type { TreeNode } from '../../client/answers.js';
import { messageOf } from '../../shared/errors.js';
import { MAX_SEARCH_RESULTS } from './api.js';
import { countOf, h } from './dom.js';
import { RowList } from './row-list.js';
import type { ToolTree } from './tool-tree.js';

type Search = (query: string) => Promise<TreeNode[]>;

const TYPING_PAUSE_MS = 150;

/** The side pane: the tree or, while there is a query, the tools that match it. */
export class Finder {
  readonly element: HTMLElement;
  readonly #input = h('input', {
    type: 'search',
    placeholder: 'Search tools',
    'aria-label': 'Search tools',
    'aria-keyshortcuts': '/',
    maxlength: 500,
    spellcheck: 'false',
  });
  readonly #status = h('p', { class: 'note', role: 'status' });
  readonly #list = new RowList({
    open: ({ entry }) => {
      location.hash = entry.path;
    },
    setExpanded: ({ entry }, isExpanded) => {
      this.#tree.setExpanded(entry.path, isExpanded);
      this.#show(entry.path);
    },
  });
  readonly #tree: ToolTree;
  readonly #search: Search | undefined;
  #matches: readonly TreeNode[] | undefined;
  #finding: Promise<void> | undefined;
  #selectedPath = '';

  /** Without the gateway's `search`, the tree is filtered in the page. */
  constructor(tree: ToolTree, search: Search | undefined) {
    this.#tree = tree;
    this.#search = search;
    this.element = h('nav', {}, this.#input, this.#status, this.#list.element);
    this.#status.textContent = countOf(tree.size, 'tool');
    this.#input.addEventListener('input', () => {
      this.#finding = this.#find();
    });
    this.#input.addEventListener('keydown', async (event) => {
      if (event.isComposing || (event.key !== 'ArrowDown' && event.key !== 'Enter')) return;
      event.preventDefault();
      await this.#finding;
      this.#list.element.focus();
      if (event.key === 'Enter' && this.#matches) this.#list.activate();
    });
  }

  focus(): void {
    this.#input.focus();
    this.#input.select();
  }

  select(path: string): void {
    this.#selectedPath = path;
    this.#tree.reveal(path);
    this.#show(path);
  }

  async #find(): Promise<void> {
    const typed = this.#input.value;
    const query = typed.trim();
    const isOvertaken = (): boolean => this.#input.value !== typed;
    let matches = query === '' ? undefined : this.#tree.filter(query);
    let status = matches ? `${countOf(matches.length, 'tool')} found` : countOf(this.#tree.size, 'tool');
    if (matches && this.#search) {
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      if (isOvertaken()) return;
      try {
        const ranked = await this.#search(query);
        // The gateway matches whole words and their starts, so it finds nothing for a letter or two.
        if (ranked.length > 0) {
          matches = ranked;
          const count = countOf(ranked.length, 'tool');
          status = ranked.length === MAX_SEARCH_RESULTS ? `The best ${count}` : `${count} found`;
        }
      } catch (error) {
        status += ` in this page. ${messageOf(error)}`;
      }
      if (isOvertaken()) return;
    }
    this.#matches = matches;
    this.#status.textContent = status;
    this.#show(matches ? '' : this.#selectedPath);
  }

  #show(activePath: string): void {
    const rows = this.#matches?.map((entry, index, { length }) => ({
      entry,
      level: 1,
      position: index + 1,
      siblings: length,
    }));
    this.#list.show(rows ?? this.#tree.rows(), rows ? 'matches' : 'tree', this.#selectedPath, activePath);
  }
}
