import { readFile } from 'node:fs/promises';
import { messageOf, UsageError } from '../../../runtime/shared/errors.js';
import { asCatalog, notACatalog } from './catalog.js';

export async function readCatalog(file: string): Promise<unknown> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UsageError(`Cannot read the catalog ${file}: ${messageOf(error)}.`);
  });
  const text = new TextDecoder().decode(bytes);
  if (text.trim() === '') throw notACatalog(file, 'it is empty');
  // Windows PowerShell writes UTF-16 for `git show … > old.json`.
  if (text.includes('\0')) throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw notACatalog(file, `it is not JSON (${messageOf(error)})`);
  }
  return asCatalog(value, file);
}
