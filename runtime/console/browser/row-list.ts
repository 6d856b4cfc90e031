import { fill, h } from './dom.js';
import { parentOf, type Row } from './tool-tree.js';

interface Actions {
  open(row: Row): void;
  setExpanded(row: Row, isExpanded: boolean): void;
}

type Layout = 'tree' | 'matches';

const ROW_REM: Readonly<Record<Layout, number>> = { tree: 1.875, matches: 3 };
const SPARE_ROWS = 10;

/** An ARIA tree: one tab stop, moved through with the arrow keys. Only the rows in view exist, however many there are. */
export class RowList {
  readonly #canvas = h('div', { class: 'canvas', role: 'presentation' });
  readonly element = h('div', { class: 'rows', role: 'tree', 'aria-label': 'Tools', tabindex: 0 }, this.#canvas);
  #rows: readonly Row[] = [];
  #layout: Layout = 'tree';
  #active = 0;
  #selectedPath = '';

  constructor(private readonly actions: Actions) {
    this.element.addEventListener('scroll', () => this.#draw());
    this.element.addEventListener('keydown', (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.#press(event.key)) event.preventDefault();
    });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** Moves to the row at `activePath`, or else to the first. */
  show(rows: readonly Row[], layout: Layout, selectedPath: string, activePath: string): void {
    this.#rows = rows;
    this.#layout = layout;
    this.#selectedPath = selectedPath;
    this.#canvas.style.height = `${rows.length * ROW_REM[layout]}rem`;
    this.#moveTo(this.#indexOf(activePath));
  }

  /** As if by Enter. */
  activate(): void {
    const row = this.#rows[this.#active];
    if (row?.entry.kind === 'tool') this.actions.open(row);
    else if (row) this.actions.setExpanded(row, !row.isExpanded);
  }

  /** True if the key means something here. */
  #press(key: string): boolean {
    const row = this.#rows[this.#active];
    if (!row) return false;
    const page = Math.floor(this.element.clientHeight / this.#rowPixels());
    const steps = new Map([
      ['ArrowDown', 1],
      ['ArrowUp', -1],
      ['PageDown', page],
      ['PageUp', -page],
      ['End', Number.POSITIVE_INFINITY],
      ['Home', Number.NEGATIVE_INFINITY],
    ]).get(key);
    if (steps !== undefined) this.#moveTo(this.#active + steps);
    else if (key === 'Enter' || key === ' ') this.activate();
    else if (key === 'ArrowRight' && row.isExpanded === false) this.actions.setExpanded(row, true);
    else if (key === 'ArrowRight' && row.isExpanded) this.#moveTo(this.#active + 1);
    else if (key === 'ArrowLeft' && row.isExpanded) this.actions.setExpanded(row, false);
    else if (key === 'ArrowLeft' && row.level > 1) this.#moveTo(this.#indexOf(parentOf(row.entry.path)));
    else return false;
    return true;
  }

  #indexOf(path: string): number {
    return this.#rows.findIndex(({ entry }) => entry.path === path);
  }

  #rowPixels(): number {
    return ROW_REM[this.#layout] * Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
  }

  #moveTo(index: number): void {
    this.#active = Math.max(0, Math.min(index, this.#rows.length - 1));
    const { scrollTop, clientHeight } = this.element;
    const height = this.#rowPixels();
    const top = this.#active * height;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + height - clientHeight));
    this.#draw();
  }

  #draw(): void {
    const { scrollTop, clientHeight } = this.element;
    const height = this.#rowPixels();
    const first = Math.floor(scrollTop / height) - SPARE_ROWS;
    const last = Math.ceil((scrollTop + clientHeight) / height) + SPARE_ROWS;
    // The active row stays even when it is scrolled away, since a screen reader is on it.
    const isDrawn = (index: number): boolean => (index >= first && index <= last) || index === this.#active;
    fill(this.#canvas, ...this.#rows.flatMap((row, index) => (isDrawn(index) ? this.#rowElement(row, index) : [])));
    if (this.#rows.length > 0) this.element.setAttribute('aria-activedescendant', `row-${this.#active}`);
    else this.element.removeAttribute('aria-activedescendant');
  }

  #rowElement(row: Row, index: number): HTMLElement {
    const { entry, level, position, siblings, isExpanded } = row;
    const isTree = this.#layout === 'tree';
    const twisty = h('span', { class: 'twisty' });
    const element = h(
      'div',
      {
        id: `row-${index}`,
        class: `row in-${this.#layout} ${entry.kind}${index === this.#active ? ' active' : ''}`,
        role: 'treeitem',
        title: entry.description,
        'aria-label': entry.path,
        'aria-level': level,
        'aria-posinset': position,
        'aria-setsize': siblings,
        'aria-expanded': isExpanded?.toString(),
        'aria-selected': String(entry.path === this.#selectedPath),
      },
      isTree && twisty,
      h('span', { class: 'name' }, isTree ? entry.path.split('/').at(-1) : entry.path),
      h('span', { class: 'note' }, isTree ? entry.tools?.toLocaleString('en') : entry.description),
    );
    element.style.top = `${index * ROW_REM[this.#layout]}rem`;
    element.style.height = `${ROW_REM[this.#layout]}rem`;
    element.style.setProperty('--level', String(level));
    element.addEventListener('click', ({ target }) => {
      this.#moveTo(index);
      if (target === twisty && isExpanded !== undefined) this.actions.setExpanded(row, !isExpanded);
      else this.activate();
    });
    return element;
  }
}
