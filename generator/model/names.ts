import { createHash } from 'node:crypto';

export const RESERVED_PREFIX = 'tb_';
export const WIRE_NAME = /^[a-zA-Z][a-zA-Z0-9_]{0,63}$/;

export function pathOf(mount: string | undefined, id: string): string {
  return mount ? `${mount}/${id}` : id;
}

/** A pure function of the path, so that adding an entry never renames another. */
export function encodeWireName(path: string, maxLength = 64): string {
  const encoded = path.replaceAll('/', '__').replace(/[.-]/g, '_');
  const name = /^[a-zA-Z]/.test(encoded) ? encoded : `t_${encoded}`;
  return name.length <= maxLength ? name : `${name.slice(0, maxLength - 9)}_${shortHash(path)}`;
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}
