import type { JSX, TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../shared/errors.js';
import type { TreeNode } from '../gateway/types.js';
import { useSession } from '../session.js';
import { useLoad } from '../ui/hooks.js';
import { censusOf, countOf, parentOf } from './entry-tree.js';
import { RowList } from './row-list.js';

const TYPING_PAUSE_MS = 150;
const MAX_SEARCH_RESULTS = 100;
/** A tree of up to this many entries starts fully open. */
const SMALL_TREE = 40;

/** The side pane: the tree or, while there is a query, the entries that match it. */
export function Finder({ selected, onBrowse }: { selected: string; onBrowse(isBrowsing: boolean): void }): JSX.Element {
  const { api, info, tree } = useSession();
  const [typed, setTyped] = useState('');
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const pane = useRef<HTMLElement>(null);
  const query = typed.trim();

  const search = async (text: string): Promise<{ query: string; results: TreeNode[] }> => {
    const body = { query: text, limit: MAX_SEARCH_RESULTS };
    return { results: [], ...(info.search && text ? await api.ask<object>('~search', { body }) : {}), query: text };
  };
  const ranked = useLoad(() => search(query), [query, tree], { afterMs: TYPING_PAUSE_MS });
  const rows = useMemo(() => {
    if (query === '') return tree.rows((path) => toggled.get(path) ?? tree.entries.length <= SMALL_TREE);
    const found = tree.find(query, ranked.value?.query === query ? ranked.value.results : []);
    return found.map((entry, at) => ({ entry, level: 1, position: at + 1, siblings: found.length }));
  }, [tree, toggled, query, ranked.value]);

  useLayoutEffect(() => {
    const revealed = new Map(toggled);
    for (let above = parentOf(selected); above !== ''; above = parentOf(above)) revealed.set(above, true);
    setToggled(revealed);
  }, [selected]);
  useLayoutEffect(() => {
    const input = pane.current?.querySelector('input');
    const searchOnSlash = (event: KeyboardEvent): void => {
      const isTyping = event.target instanceof Element && event.target.matches('input, textarea, select');
      if (event.key !== '/' || isTyping || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      input?.focus();
      input?.select();
    };
    // On a phone, the focus would bring up the keyboard.
    if (matchMedia('(pointer: fine) and (width >= 44rem)').matches) input?.focus();
    addEventListener('keydown', searchOnSlash);
    return () => removeEventListener('keydown', searchOnSlash);
  }, []);

  const open = ({ path }: TreeNode): void => {
    location.hash = path;
    onBrowse(false);
  };
  const leaveSearch = async (event: TargetedKeyboardEvent<HTMLInputElement>): Promise<void> => {
    if (event.isComposing || (event.key !== 'ArrowDown' && event.key !== 'Enter')) return;
    event.preventDefault();
    const text = event.currentTarget.value.trim();
    if (event.key === 'Enter' && text) {
      const [best] = tree.find(text, (await search(text).catch(() => undefined))?.results);
      if (best) open(best);
    }
    pane.current?.querySelector<HTMLElement>('.rows')?.focus();
  };

  const failure = query && ranked.error !== undefined ? ` in this page. ${messageOf(ranked.error)}` : '';
  return (
    <nav class="finder" aria-label="Entries" ref={pane}>
      <input
        type="search"
        placeholder="Search"
        aria-label="Search"
        aria-keyshortcuts="/"
        maxLength={500}
        spellcheck={false}
        value={typed}
        onFocus={() => onBrowse(true)}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onKeyDown={leaveSearch}
      />
      <p class="note" role="status">
        {query ? countOf(rows.length, 'match', 'matches') + failure : censusOf(tree.root)}
      </p>
      <RowList
        rows={rows}
        query={query}
        selected={selected}
        onOpen={open}
        onToggle={(path, isOpen) => setToggled(new Map(toggled).set(path, isOpen))}
      />
    </nav>
  );
}
