import { readFileSync } from 'node:fs';
import { relative, sep } from 'node:path';

const KEY_FILE = /\.(env|key|p12|pfx|jks|keystore|ppk|kdbx|tfvars|tfstate)$|^id_[a-z\d]+$|^env\.|\.(env|local)\./i;
const SECRET_WORD = /secret|credential|password|(?<![a-z])(token|api[-_]?keys?)(\.|$)|^tokens\./i;
/** Such as `reset-password.html`, which is about a secret and holds none. */
const PAGE = /\.(html?|hbs|handlebars|ejs|pug|njk|mjml|liquid|css|svg|png|jpe?g|gif|webp)$/i;
/** SQLite keeps recent writes beside a database, whatever that is called. */
const DATABASE = /\.(db|sqlite3?|journal)(\.lock)?$|\.\w+-(wal|shm|journal)$/i;
/** How SQLite's database, its log in either byte order, and a device's journal begin. */
const DATABASE_START = /^(SQLite format 3|7\x7f.[\x82\x83]|\{"format":"toolwright-journal")/;
const KEY = /PRIVATE KEY( BLOCK)?-----|\btwk_[\w-]{43}/;

/**
 * Why a file must stay out of dist/, as the rest of "It is …". Only the part of its path that leads away from `from`
 * counts, since the project may itself be in a hidden folder.
 */
export function whyConfidential(file: string, from: string): string | undefined {
  const names = relative(from, file)
    .split(sep)
    .filter((name) => name !== '..');
  if (names.some((name) => name.startsWith('.'))) return 'hidden, so it may hold secrets';
  if (names.some((name) => KEY_FILE.test(name) || (SECRET_WORD.test(name) && !PAGE.test(file))))
    return 'named like a file that holds secrets';
  const text = readFileSync(file, 'latin1');
  if (DATABASE.test(file) || DATABASE_START.test(text)) return 'a database';
  return KEY.test(text) ? 'a file with a private key' : undefined;
}
