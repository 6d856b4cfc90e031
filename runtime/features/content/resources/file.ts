// Reads a `file` resource. Whatever the URI's variables hold, the file is inside the resource's folder.
import { constants, type Stats } from 'node:fs';
import { access, open, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { Core } from '../../../core/core.js';
import type { JsonObject } from '../../../shared/json.js';
import { mediaTypeOfFile } from '../../../shared/media-type.js';
import type { FileProvider } from '../../../shared/registry-kinds.js';
import { nameOf, tooLarge } from './file-name.js';

const ABSENT = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP', 'ENAMETOOLONG', 'EINVAL'];

function folderOf({ options }: Core, { folder }: FileProvider): string {
  const isUrl = typeof folder !== 'string' || folder.startsWith('file:');
  return isUrl ? fileURLToPath(folder) : resolve(options.directory ?? '.', folder);
}

function isFixed({ file }: FileProvider): boolean {
  return file.every((part) => typeof part === 'string');
}

/** Undefined for a file that is missing, and equally for one that may not be read. */
export async function readFile(
  core: Core,
  provider: FileProvider,
  variables: JsonObject,
): Promise<{ bytes: Buffer; mimeType?: string } | undefined> {
  try {
    const file = await locate(core, provider, variables);
    const bytes = file && (await bytesOf(file.path, core.limits.maxResponseBytes));
    return bytes && { bytes, mimeType: mediaTypeOfFile(file.name) };
  } catch (error) {
    if (!isFixed(provider) && ABSENT.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** Undefined where `readFile` would give nothing. */
export async function statFile(core: Core, provider: FileProvider, variables: JsonObject): Promise<Stats | undefined> {
  const found = await locate(core, provider, variables)
    .then((file) => file && stat(file.path))
    .catch(() => undefined);
  return found?.isFile() ? found : undefined;
}

async function locate(
  core: Core,
  provider: FileProvider,
  variables: JsonObject,
): Promise<{ name: string; path: string } | undefined> {
  const name = nameOf(provider, variables);
  if (name === undefined) return undefined;
  const folder = folderOf(core, provider);
  // Where the author named the file, a link is the author's choice too.
  const path = isFixed(provider) ? join(folder, name) : await confined(folder, name);
  return path === undefined ? undefined : { name, path };
}

/** Follows links, and refuses those that lead out of the folder or to something hidden in it. */
async function confined(folder: string, name: string): Promise<string | undefined> {
  const [root, file] = await Promise.all([realpath(folder), realpath(join(folder, name))]);
  const inside = relative(root, file);
  const named = name.split('/');
  const isHidden = (segment: string): boolean => segment === '..' || (segment[0] === '.' && !named.includes(segment));
  return isAbsolute(inside) || inside.split(sep).some(isHidden) ? undefined : file;
}

async function bytesOf(file: string, maxBytes: number): Promise<Buffer | undefined> {
  // Opening a named pipe would otherwise wait for a writer.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const found = await handle.stat();
    if (!found.isFile()) return undefined;
    if (found.size > maxBytes) throw tooLarge(maxBytes);
    // One byte over the limit is enough to refuse a file that has grown since.
    return await buffer(handle.createReadStream({ end: Math.min(Math.floor(maxBytes), 2 ** 32), autoClose: false }));
  } finally {
    await handle.close();
  }
}

export async function fileProblems(core: Core, provider: FileProvider): Promise<string[]> {
  const folder = folderOf(core, provider);
  const [kind, path] = isFixed(provider) ? ['file', join(folder, provider.file.join(''))] : ['folder', folder];
  const found = await access(path, constants.R_OK).then(
    () => stat(path),
    () => undefined,
  );
  if (!(kind === 'file' ? found?.isFile() : found?.isDirectory())) return [`There is no readable ${kind} at ${path}.`];
  const { maxResponseBytes } = core.limits;
  return kind === 'file' && Number(found?.size) > maxResponseBytes ? [tooLarge(maxResponseBytes).message] : [];
}
