import { createHash } from 'node:crypto';
import { quoted } from '../diagnostics/wording.js';

export const MAX_ID_LENGTH = 64;
export const RESERVED_PREFIX = 'tb_';
export const WIRE_NAME = /^[a-zA-Z][a-zA-Z0-9_]{0,63}$/;

/** Why `id` is not a valid id or mount, as the end of a sentence; undefined if it is valid. */
export function idProblem(id: string): string | undefined {
  if (id === '') return 'is empty';
  const stray = /[^a-zA-Z0-9._/-]/u.exec(id)?.[0];
  if (stray) return `holds ${stray === ' ' ? 'a space' : quoted(stray)}, which is not one of \`a-z A-Z 0-9 . _ / -\``;
  if (id.length > MAX_ID_LENGTH) return `is ${id.length} characters long, and the limit is ${MAX_ID_LENGTH}`;
  const segment = id.split('/').find((part) => part === '' || part === '.' || part === '..');
  if (segment === undefined) return undefined;
  return segment === '' ? 'has an empty segment' : `has a \`${segment}\` segment`;
}

/** A valid id close to the given text, or '' if nothing of it is left. */
export function repairId(text: string): string {
  const segments = text.split('/').map((segment) => segment.replace(/[^a-zA-Z0-9._-]+/g, '_').replace(/^_|_$/g, ''));
  const id = segments.filter((segment) => !/^\.{0,2}$/.test(segment)).join('/');
  return idProblem(id) ? '' : id;
}

export function pathOf(mount: string | undefined, id: string): string {
  return mount ? `${mount}/${id}` : id;
}

/** A pure function of the path, so that adding a tool never renames another. */
export function encodeWireName(path: string, maxLength = 64): string {
  const encoded = path.replaceAll('/', '__').replace(/[.-]/g, '_');
  const name = /^[a-zA-Z]/.test(encoded) ? encoded : `t_${encoded}`;
  return name.length <= maxLength ? name : `${name.slice(0, maxLength - 9)}_${shortHash(path)}`;
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}
