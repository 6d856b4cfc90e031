import type { SyntaxNode } from './ast.js';

export interface Visit {
  readonly node: SyntaxNode;
  readonly parent?: Visit;
  /** The parent's field that holds it. */
  readonly role?: string;
}

/** Every node at or under `root`, each before its children. It loops, because a long concatenation is a deep tree. */
export function walk(root: SyntaxNode, enters: (node: SyntaxNode) => boolean = () => true): Visit[] {
  const visits: Visit[] = [];
  const pending: Visit[] = [{ node: root }];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    visits.push(parent);
    if (parent.node !== root && !enters(parent.node)) continue;
    const fields = parent.node as unknown as Record<string, SyntaxNode | SyntaxNode[] | null>;
    const roles = Object.keys(fields);
    for (let role = roles.pop(); role; role = roles.pop()) {
      const value = fields[role];
      if (typeof value !== 'object' || !value || role === 'loc') continue;
      for (const node of Array.isArray(value) ? value.toReversed() : [value]) {
        if (node?.kind && node.loc) pending.push({ node, parent, role });
      }
    }
  }
  return visits;
}

/** The name of a variable that is written out, without its `$`. */
export function variableName(node: SyntaxNode | undefined): string | undefined {
  return node?.kind === 'variable' && typeof node.name === 'string' ? node.name : undefined;
}

/** Whether the variable, property or element is given a value here, itself or through one of its elements. */
export function isWritten({ node, parent, role }: Visit): boolean {
  if (!parent) return false;
  if ('byref' in node && node.byref) return true;
  switch (parent.node.kind) {
    case 'assign':
      return role === 'left';
    case 'foreach':
      return role === 'key' || role === 'value';
    case 'offsetlookup':
      return role === 'what' && isWritten(parent);
    case 'entry':
      return role === 'value' && parent.parent !== undefined && isWritten(parent.parent);
    default:
      return ['assignref', 'catch', 'static', 'staticvariable', 'global'].includes(parent.node.kind);
  }
}
