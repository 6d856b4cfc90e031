import type { JSX } from 'preact';
import type { TreeNode } from '../gateway/types.js';
import { useSession } from '../session.js';
import { censusOf, entriesBelow } from '../tree/entry-tree.js';
import { Icon } from '../ui/icon.js';
import { Empty, Note } from '../ui/parts.js';

const MAX_CARDS = 24;

export function Overview({ node }: { node: TreeNode }): JSX.Element {
  const { api, info } = useSession();
  const { path, description, children = [] } = node;
  return (
    <article>
      <h1>{path || info.name}</h1>
      {description && <p class="prose">{description}</p>}
      <Note>
        {censusOf(node)}. MCP clients <a href="#~connect">connect</a> to <code>{api.base}~mcp</code>
      </Note>
      {entriesBelow(node) === 0 && (
        <Empty>To show here, an entry needs a scope with "read", and its permissions.</Empty>
      )}
      <div class="overview">
        {children.slice(0, MAX_CARDS).map((child) => (
          <a key={child.path} class="card" href={`#${child.path}`}>
            <strong>
              <Icon name={child.kind} /> {child.title ?? child.path}
            </strong>
            {child.description && <span class="note">{child.description}</span>}
            {child.children && <span class="note">{censusOf(child)}</span>}
          </a>
        ))}
      </div>
      {children.length > MAX_CARDS && (
        <Note>The tree has {(children.length - MAX_CARDS).toLocaleString('en')} more.</Note>
      )}
    </article>
  );
}
