import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { TreeNode } from '../gateway/types.js';
import { Icon } from '../ui/icon.js';
import { entriesBelow, parentOf, type Row } from './entry-tree.js';

interface Props {
  readonly rows: readonly Row[];
  /** With a query, the rows are its matches and not the tree. */
  readonly query: string;
  readonly selected: string;
  onOpen(entry: TreeNode): void;
  onToggle(path: string, isOpen: boolean): void;
}

const SPARE_ROWS = 10;

/** An ARIA tree: one tab stop, moved through with the arrow keys. Only the rows in view exist, however many there are. */
export function RowList({ rows, query, selected, onOpen, onToggle }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ top: 0, height: 0 });
  const [activePath, setActivePath] = useState(selected);
  const height = (query ? 3.125 : 1.875) * Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
  const active = Math.max(
    0,
    rows.findIndex(({ entry }) => entry.path === activePath),
  );
  const measure = (): void => setView({ top: box.current?.scrollTop ?? 0, height: box.current?.clientHeight ?? 0 });

  useLayoutEffect(() => setActivePath(query ? '' : selected), [query]);
  useLayoutEffect(() => setActivePath(selected), [selected]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const { scrollTop = 0, clientHeight = 0 } = box.current ?? {};
    box.current?.scrollTo(0, Math.min(active * height, Math.max(scrollTop, (active + 1) * height - clientHeight)));
    measure();
  }, [active, height]);

  const activate = ({ entry, isExpanded }: Row): void =>
    entry.kind === 'node' ? onToggle(entry.path, !isExpanded) : onOpen(entry);
  const moveBy = (steps: number): void =>
    setActivePath(rows[Math.max(0, Math.min(active + steps, rows.length - 1))]?.entry.path ?? '');
  /** True if the key means something here. */
  const press = (key: string, row: Row): boolean => {
    const page = Math.floor(view.height / height);
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: rows.length, Home: -rows.length };
    const steps = new Map(Object.entries(moves)).get(key);
    if (steps !== undefined) moveBy(steps);
    else if (key === 'Enter' || key === ' ') activate(row);
    else if (key === 'ArrowRight' && row.isExpanded === false) onToggle(row.entry.path, true);
    else if (key === 'ArrowRight' && row.isExpanded) moveBy(1);
    else if (key === 'ArrowLeft' && row.isExpanded) onToggle(row.entry.path, false);
    else if (key === 'ArrowLeft' && row.level > 1) setActivePath(parentOf(row.entry.path));
    else return false;
    return true;
  };

  const drawRow = (row: Row, at: number): JSX.Element => {
    const { entry, level, position, siblings, isExpanded } = row;
    return (
      // biome-ignore lint/a11y: the tree holds the focus and takes the keys for all of its rows.
      <div
        key={entry.path}
        id={`row-${at}`}
        class={`row ${query ? 'match' : 'branch'} ${entry.kind}${at === active ? ' active' : ''}`}
        style={{ top: `${at * height}px`, height: `${height}px`, '--level': level }}
        role="treeitem"
        title={entry.description}
        data-path={entry.path}
        aria-level={level}
        aria-posinset={position}
        aria-setsize={siblings}
        aria-expanded={isExpanded}
        aria-selected={entry.path === selected}
        onClick={({ target }) => {
          setActivePath(entry.path);
          if (target instanceof Element && target.matches('.twisty')) onToggle(entry.path, !isExpanded);
          else activate(row);
        }}
      >
        {isExpanded !== undefined && <span class="twisty" />}
        {entry.kind !== 'node' && <Icon name={entry.kind} />}
        <span class="name">{query ? entry.path : entry.path.split('/').at(-1)}</span>
        {entry.kind !== 'node' && <span class="unseen">{entry.kind}</span>}
        <span class="note">
          {query ? (entry.title ?? entry.description) : entry.children && entriesBelow(entry).toLocaleString('en')}
        </span>
      </div>
    );
  };

  const first = Math.floor(view.top / height) - SPARE_ROWS;
  const last = Math.ceil((view.top + view.height) / height) + SPARE_ROWS;
  // The active row stays even when it is scrolled away, since a screen reader is on it.
  const isDrawn = (at: number): boolean => (at >= first && at <= last) || at === active;
  return (
    <div
      class="rows"
      ref={box}
      role="tree"
      aria-label="Entries"
      aria-activedescendant={rows.length > 0 ? `row-${active}` : undefined}
      tabIndex={0}
      onScroll={measure}
      onKeyDown={(event) => {
        const row = rows[active];
        if (row && !event.altKey && !event.ctrlKey && !event.metaKey && press(event.key, row)) event.preventDefault();
      }}
    >
      <div class="canvas" role="presentation" style={{ height: `${rows.length * height}px` }}>
        {rows.flatMap((row, at) => (isDrawn(at) ? drawRow(row, at) : []))}
      </div>
    </div>
  );
}
