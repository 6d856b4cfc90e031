// A client fails a whole result over one kind of content block that its revision of the protocol does not have.

import type { ContentBlock } from '../authoring/results.js';

/** Clients send `MCP-Protocol-Version` from 2025-06-18 on, and the protocol says to assume this without it. */
const VERSION_WITHOUT_HEADER = '2025-03-26';
const FIRST_WITH_AUDIO = '2025-03-26';
const FIRST_WITH_LINKS = '2025-06-18';

/** The revision that an HTTP request speaks, where no handshake is remembered. */
export function versionOfRequest(header: string | null | undefined): string {
  return header ?? VERSION_WITHOUT_HEADER;
}

/** The same facts, in blocks that a client of this revision knows. */
export function contentFor(version: string | undefined, blocks: readonly ContentBlock[]): readonly ContentBlock[] {
  if (version === undefined || version >= FIRST_WITH_LINKS) return blocks;
  return blocks.map((block, index) => {
    const { type: _type, annotations, _meta, ...facts } = block;
    const common = { ...(annotations && { annotations }), ...(_meta && { _meta }) };
    if (block.type === 'resource_link') {
      return { type: 'text', text: `Resource link: ${JSON.stringify(facts)}`, ...common };
    }
    if (block.type === 'audio' && version < FIRST_WITH_AUDIO) {
      const resource = { uri: `toolwright:audio/${index}`, mimeType: block.mimeType, blob: block.data };
      return { type: 'resource', resource, ...common };
    }
    return block;
  });
}
