import type { GatewayInfo, TreeNode } from '../../client/answers.js';
import type { Api } from './api.js';
import { actions, button, type Child, countOf, fill, h, note } from './dom.js';
import { Finder } from './finder.js';
import { operationsView } from './operations-view.js';
import { errorView } from './results.js';
import { ToolTree } from './tool-tree.js';
import { toolView } from './tool-view.js';

interface Session {
  readonly api: Api;
  readonly info: GatewayInfo;
  readonly tree: TreeNode;
  reload(): Promise<void>;
  leave(): void;
}

const OPERATIONS = '~operations';
const MAX_NODES_IN_OVERVIEW = 24;

/** The page once the gateway has let the user in. The fragment of the URL says what the main pane shows. */
export class Workspace {
  readonly element: HTMLElement;
  readonly #tree: ToolTree;
  readonly #finder: Finder;
  readonly #main = h('main', { tabindex: -1 });
  readonly #closing = new AbortController();
  #navigations = 0;

  constructor(private readonly session: Session) {
    this.#tree = new ToolTree(session.tree);
    this.#finder = new Finder(this.#tree, session.info.search ? (query) => session.api.search(query) : undefined);
    this.element = h('div', { class: 'workspace' }, this.#header(), this.#finder.element, this.#main);
  }

  /** Call it once `element` is in the page. */
  open(): void {
    const { signal } = this.#closing;
    addEventListener('hashchange', () => this.#navigate(), { signal });
    addEventListener('keydown', (event) => this.#searchOnSlash(event), { signal });
    this.#finder.focus();
    void this.#navigate();
  }

  close(): void {
    this.#closing.abort();
    this.session.api.onRefused = undefined;
  }

  #header(): HTMLElement {
    const { api, info, reload, leave } = this.session;
    const refresh = (): void => {
      reload().catch((error: unknown) => fill(this.#main, errorView(error)));
    };
    return h(
      'header',
      {},
      h('a', { class: 'brand', href: '#' }, info.name),
      h('span', { class: 'note account' }, `as ${info.account.name}`),
      actions(
        info.operations && h('a', { class: 'button', href: `#${OPERATIONS}` }, 'Operations'),
        button('Refresh', refresh),
        api.hasKey && button('Forget key', leave),
      ),
    );
  }

  #searchOnSlash(event: KeyboardEvent): void {
    const isTyping = event.target instanceof Element && event.target.matches('input, textarea, select');
    if (event.key !== '/' || isTyping || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.#finder.focus();
  }

  async #navigate(): Promise<void> {
    const navigation = ++this.#navigations;
    const path = location.hash.slice(1);
    this.#finder.select(path);
    // The last tool's form must not be there to submit while the next one loads.
    fill(this.#main);
    const view = await this.#viewOf(path).catch(errorView);
    if (navigation !== this.#navigations || this.#closing.signal.aborted) return;
    document.title = [path.replace('~', ''), this.session.info.name].filter(Boolean).join(' · ');
    fill(this.#main, view);
    this.#main.scrollTop = 0;
  }

  async #viewOf(path: string): Promise<Child> {
    const { api, info } = this.session;
    if (path === OPERATIONS) return operationsView(api);
    // Anybody can write a link, so only a path that the gateway has named goes into a request.
    const entry = this.#tree.at(path);
    if (!entry) throw new Error(`There is no tool "${path}" that you can see. If it is new, choose Refresh.`);
    const help = entry.kind === 'tool' ? await api.help(path) : undefined;
    return help?.kind === 'tool' ? toolView(api, help, info.deliveryKey) : this.#overview(entry);
  }

  #overview({ path, description, tools = 0, children = [] }: TreeNode): HTMLElement {
    const { api, info } = this.session;
    const cards = children
      .slice(0, MAX_NODES_IN_OVERVIEW)
      .map((child) =>
        h(
          'a',
          { class: 'card', href: `#${child.path}` },
          h('code', {}, child.path),
          h('span', { class: 'note' }, child.description ?? countOf(child.tools ?? 0, 'tool')),
        ),
      );
    const unshown = children.length - cards.length;
    return h(
      'article',
      {},
      h('h1', {}, path || info.name),
      description && h('p', { class: 'prose' }, description),
      note(`${countOf(tools, 'tool')}. MCP clients connect to `, h('code', {}, `${api.base}~mcp`)),
      tools === 0 && h('p', {}, 'To show here, a tool needs a scope with "read", and its permissions.'),
      h('div', { class: 'overview' }, ...cards),
      unshown > 0 && note(`The tree has ${unshown.toLocaleString('en')} more.`),
    );
  }
}
