import { type Hover, MarkupKind, type TextDocumentPositionParams } from 'vscode-languageserver';
import { makeVisible } from '../../diagnostics/invisible.js';
import type { Resource } from '../../kinds/resource/resource.js';
import { toolsOf } from '../../kinds/tool/tool.js';
import { subjectOf } from '../../lower/lower.js';
import { type Entry, fieldSpan, wireNameSpan } from '../../model/entry.js';
import type { Span } from '../../model/places.js';
import type { Snapshot } from './snapshot.js';

// One definition may have thousands of derivatives.
const MAX_ENTRIES_SHOWN = 5;

/** What clients are sent for the entries that are named under the cursor. */
export function hoverAt(snapshot: Snapshot, at: TextDocumentPositionParams, kind: MarkupKind): Hover[] {
  const touches = snapshot.touches(at);
  const named = snapshot.compilation.entries.flatMap((entry) => {
    const span = namingSpans(entry).find(touches);
    return span ? { entry, span } : [];
  });
  if (!named[0]) return [];
  const parts = named.slice(0, MAX_ENTRIES_SHOWN).map(({ entry }) => describe(entry, kind === MarkupKind.Markdown));
  if (named.length > MAX_ENTRIES_SHOWN) parts.push(`And ${named.length - MAX_ENTRIES_SHOWN} more.`);
  return [{ contents: { kind, value: parts.join('\n\n') }, range: snapshot.locateSpan(named[0].span).range }];
}

/** A link's far end counts, so that a bridged plugin and a manifest's handler show the tool that they become. */
function namingSpans(entry: Entry): Span[] {
  const { definition } = entry;
  const linked = (definition.links ?? []).flatMap(({ from, to }) => [from, to]);
  return [fieldSpan(entry, 'id'), wireNameSpan(entry), subjectOf(definition)[1], definition.span, ...linked];
}

/** Users' text stands only in code, where Markdown gives no character a meaning. */
function describe(entry: Entry, isMarkdown: boolean): string {
  // An entry's path and wire name are valid, and so hold no backtick.
  const name = (text: string): string => (isMarkdown ? `\`${text}\`` : text);
  const heading = `The ${entry.kind} ${name(entry.path)} has the wire name ${name(entry.wireName)}.`;
  const json = JSON.stringify(advertised(entry), null, 2).split('\n').map(makeVisible).join('\n');
  // No line of JSON starts with a backtick, so none can close the fence.
  return `${heading}\n\n${isMarkdown ? `\`\`\`json\n${json}\n\`\`\`` : json}`;
}

function advertised(entry: Entry): object {
  const { title, description } = entry;
  const [tool] = toolsOf([entry]);
  if (!tool) {
    const { uri, mimeType, arguments: all } = entry as Partial<Resource>;
    return { title, description, uri, mimeType, arguments: all };
  }
  const { listedSchema, inputSchema, outputSchema, annotations } = tool;
  return { title, description, inputSchema: listedSchema ?? inputSchema, outputSchema, annotations };
}
