import { quoted } from '../diagnostics/wording.js';

export const MAX_ID_LENGTH = 64;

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
