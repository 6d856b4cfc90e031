import ts from './compiler.js';

/** Every comment stands before some token. Only the parser knows the tokens of templates and regular expressions. */
export function scriptComments(fileName: string, text: string): [start: number, end: number][] {
  const file = ts.createSourceFile(fileName, text, ts.ScriptTarget.Latest);
  const ends = new Map<number, number>();
  const pending: ts.Node[] = [file];
  for (const node of pending) {
    if (ts.isJSDoc(node) || ts.isJsxText(node)) continue;
    for (const child of node.getChildren(file)) pending.push(child);
    if (!ts.isToken(node)) continue;
    const ranges = [ts.getTrailingCommentRanges, ts.getLeadingCommentRanges].flatMap(
      (get) => get(text, node.pos) ?? [],
    );
    for (const { pos, end } of ranges) ends.set(pos, end);
  }
  return [...ends];
}
