import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** Stands in for libsql's own lookup, which searches node_modules. */
export function loadBinding(platform: string): unknown {
  const file = join(__dirname, `native/libsql-${platform}.node`);
  if (existsSync(file)) return createRequire(__filename)(file);
  throw new Error(
    `native/libsql-${platform}.node is not beside server.mjs. Copy all of dist/, build with \`--platform ${platform}\`, or use a postgres:// store`,
  );
}
