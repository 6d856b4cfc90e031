import { type DefaultTreeAdapterTypes, defaultTreeAdapter, parse, type Token } from 'parse5';
import { Refusal } from '../../../diagnostics/finding.js';
import type { Span } from '../../../model/places.js';

export type Element = DefaultTreeAdapterTypes.Element & { sourceCodeLocation: Token.ElementLocation };

// Browsers nest no deeper, and the parser's time grows with the square of the depth.
const MAX_DEPTH = 512;

/** In document order, without those that the parser made up. */
export function elementsOf(file: string, html: string): Element[] {
  let depth = 0;
  const treeAdapter = {
    ...defaultTreeAdapter,
    onItemPush({ sourceCodeLocation }: DefaultTreeAdapterTypes.Element): void {
      if (++depth <= MAX_DEPTH) return;
      const { startOffset: start = 0, endOffset: end = 0 } = sourceCodeLocation ?? {};
      const message = `This element is past the limit of ${MAX_DEPTH} levels of nesting in a page.`;
      const hint = 'Look for a tag that is opened many times and never closed.';
      throw new Refusal({ code: 'limit-exceeded', message, hint, span: { file, start, end } });
    },
    onItemPop: (): void => void depth--,
  };
  const elements: Element[] = [];
  const collect = (node: DefaultTreeAdapterTypes.Node): void => {
    if ('tagName' in node && node.sourceCodeLocation) elements.push(node as Element);
    if ('childNodes' in node) ('content' in node ? node.content : node).childNodes.forEach(collect);
  };
  collect(parse(html, { treeAdapter, sourceCodeLocationInfo: true }));
  return elements;
}

export function attribute({ attrs }: Element, name: string): string | undefined {
  return attrs.find((each) => each.name === name)?.value;
}

export function contentOf({
  sourceCodeLocation: { startTag, endTag, endOffset },
}: Element): Pick<Span, 'start' | 'end'> {
  return { start: startTag?.endOffset ?? endOffset, end: endTag?.startOffset ?? endOffset };
}
