import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** Stands in for libsql's own lookup, which would take any version that it finds in a node_modules above. */
export function loadBinding(platform: string): unknown {
  const load = createRequire(__filename);
  const file = join(__dirname, `native/libsql-${platform}.node`);
  if (existsSync(file)) return load(file);
  const [manifest, name] = [join(__dirname, 'package.json'), `@libsql/${platform}`];
  if (!existsSync(manifest) || !load(manifest).optionalDependencies?.[name]) {
    throw new Error(
      `native/libsql-${platform}.node is not beside server.mjs. Copy all of dist/, build with \`--platform ${platform}\`, or use a postgres:// store`,
    );
  }
  try {
    return load(name);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw cause;
    throw new Error(`${name} is not installed. Run \`npm install\` without --omit=optional`, { cause });
  }
}
