import { readFileSync } from 'node:fs';
import { relative, sep } from 'node:path';

const CREDENTIALS = /\.(env|key|p12|pfx|jks|keystore)$|^id_[a-z\d]+$|secret|credential|password|^tokens?\.|\.local\./i;
const DATABASE = /\.(db|sqlite3?|journal)(-wal|-shm|-journal|\.lock)?$/i;

/**
 * Why a file must stay out of dist/, as the rest of "It is …". Only the part of its path that leads away from `from`
 * counts, since the project may itself be in a hidden folder.
 */
export function whyConfidential(file: string, from: string): string | undefined {
  const names = relative(from, file)
    .split(sep)
    .filter((name) => name !== '..');
  if (names.some((name) => name.startsWith('.'))) return 'hidden, so it may hold secrets';
  if (names.some((name) => CREDENTIALS.test(name))) return 'named as secrets are';
  const bytes = readFileSync(file);
  if (DATABASE.test(file) || bytes.subarray(0, 15).toString() === 'SQLite format 3') return 'a database';
  return bytes.includes('PRIVATE KEY-----') ? 'a file with a private key' : undefined;
}
