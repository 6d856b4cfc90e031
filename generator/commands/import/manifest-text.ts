import { Document, isScalar, type Node, Scalar, visit, type YAMLMap } from 'yaml';
import { shortHash } from '../../model/names.js';
import type { Remote } from './remote.js';

/** What the project, and not the server, decides about an entry. */
export interface Placement {
  readonly id: string;
  readonly upstream: string;
  readonly permission?: readonly string[];
}

// The number is the stamp's format. A file with any other stamp counts as edited, so it is never touched.
const STAMP = '# toolwright-import 1 ';
const INTRODUCTION = '# `toolwright import` keeps this file up to date until you edit it.\n';
const NO_PERMISSION = ' No permission is needed yet. Add `permission: NAME` here, or import with --permission NAME.';
const UNSEEN =
  /(?!\n|\u200d|\ufe0f)[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\ufff9-\ufffb\ufffe\uffff]/gu;
// YAML's bare and block styles are fragile with such white space.
const ODD_SPACING = /^\s|[^\S\n]$|[^\S\n]\n|\n\n$/;

/** The members that only some kinds have. */
const ABSENT = { stem: undefined, inputSchema: undefined, outputSchema: undefined };

export function manifestText(remote: Remote, { id, upstream, permission }: Placement): string {
  const { kind, name, stem, label, description, inputSchema, outputSchema, icons, _meta, note, ...own } = {
    ...ABSENT,
    ...remote,
  };
  const fields = {
    id,
    uri: kind === 'resource' ? name : undefined,
    label,
    description,
    upstream,
    upstreamName: kind === 'resource' || name === id ? undefined : name,
    defaultConfiguration: { enabled: true },
    permission: permission?.length === 1 ? permission[0] : permission,
    ...own,
    icons,
    _meta,
    inputSchema,
    outputSchema,
  };
  // `compat` also quotes what older parsers misread, such as `no`.
  const document = new Document(fields, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Scalar(key, node) {
      if (typeof node.value !== 'string') return;
      const isFragile = node.value === '<<' || node.value.search(UNSEEN) >= 0 || ODD_SPACING.test(node.value);
      if (isFragile || (key === 'key' && node.value.includes('\n'))) node.type = Scalar.QUOTE_DOUBLE;
      else if (node.value.includes('\n')) node.type = Scalar.BLOCK_LITERAL;
      else if (key === 'value' && node.value.length > 100 && node.value.includes(' ')) node.type = Scalar.BLOCK_FOLDED;
    },
    Seq(_, node) {
      node.flow = node.items.every((item) => isScalar(item) && /^[ -~]{0,40}$/.test(String(item.value)));
    },
  });
  const configuration = document.get('defaultConfiguration') as YAMLMap;
  configuration.flow = true;
  const firstHint = (document.contents as YAMLMap<Node>).items.find(({ key }) => String(key) === 'readOnly');
  if (firstHint && !permission) firstHint.key.commentBefore = NO_PERMISSION;
  else if (!permission) document.comment = NO_PERMISSION;
  // Only double-quoted text can hold such characters by now, and there a reviewer sees their escapes.
  const yaml = document.toString({ lineWidth: 120, doubleQuotedAsJSON: true }).replace(UNSEEN, escapeCharacter);
  const body = INTRODUCTION + yaml;
  return `${STAMP}${shortHash(body)}\n${body}`;
}

/** True for a file that `import` wrote, edited or not. */
export function isImported(text: string): boolean {
  return text.startsWith(STAMP);
}

/** True for a file as `import` wrote it, whichever line endings a checkout gave it. */
export function isUntouched(text: string): boolean {
  const [stamp, ...lines] = text.split(/\r?\n/);
  return stamp === STAMP + shortHash(lines.join('\n'));
}

function escapeCharacter(character: string): string {
  const hex = (character.codePointAt(0) as number).toString(16);
  return hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`;
}
