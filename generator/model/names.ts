import { createHash } from 'node:crypto';

export const RESERVED_PREFIX = 'tb_';
/** The characters that MCP allows. Most clients allow fewer, which `client-name-characters` checks. */
export const WIRE_NAME = /^[\w.-]+$/;

export interface NameSettings {
  readonly maxWireNameLength?: number;
  readonly wireHyphens?: boolean;
}

/** A project that does without the control tools keeps only the names that its gateway may still list. */
export function isReserved(
  wireName: string,
  { controlTools, search }: { controlTools: boolean; search: boolean },
): boolean {
  if (controlTools) return wireName.startsWith(RESERVED_PREFIX);
  return wireName === 'tb_device_operations' || (search && wireName === 'tb_search');
}

export function pathOf(mount: string | undefined, id: string): string {
  return mount ? `${mount}/${id}` : id;
}

/** A pure function of the path, so that adding an entry never renames another. */
export function encodeWireName(path: string, settings: NameSettings = {}): string {
  const { maxWireNameLength: maxLength = 64, wireHyphens } = settings;
  const encoded = path.replaceAll('/', '__').replace(wireHyphens ? /\./g : /[.-]/g, '_');
  const name = /^[a-zA-Z]/.test(encoded) ? encoded : `t_${encoded}`;
  return name.length <= maxLength ? name : `${name.slice(0, maxLength - 9)}_${shortHash(path)}`;
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}
