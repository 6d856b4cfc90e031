import { isUtf8 } from 'node:buffer';
import type { ContentBlock } from '../../authoring/results.js';

/** The image types that model APIs take, by how their bytes begin. */
const SIGNATURES: Readonly<Record<string, RegExp>> = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
};

export function mendImage(block: ContentBlock, path: string, onMended: (reason: string) => void): ContentBlock {
  if (block.type !== 'image') return block;
  const { type: _, data, mimeType, ...rest } = block;
  const start = Buffer.from(data.slice(0, 64), 'base64').toString('hex');
  const actual = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
  if (actual === mimeType) return block;
  if (actual) {
    onMended(`An image's bytes are ${actual}, so it was sent as that type.`);
    return { ...block, mimeType: actual };
  }
  onMended('An image is not PNG, JPEG, GIF or WebP, so it was sent as an embedded resource.');
  const bytes = Buffer.from(data, 'base64');
  // Some clients show a resource to the model as an image if its type says that it is one.
  const content =
    /^image\/svg/i.test(mimeType) && isUtf8(bytes)
      ? { mimeType, text: bytes.toString() }
      : { mimeType: Object.hasOwn(SIGNATURES, mimeType) ? 'application/octet-stream' : mimeType, blob: data };
  return { type: 'resource', resource: { uri: `toolwright:${path}`, ...content }, ...rest };
}
