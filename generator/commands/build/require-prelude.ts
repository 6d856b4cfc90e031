/** esbuild leaves the `require` of a package or a built-in module to whatever has that name. */
export const REQUIRE_PRELUDE = `import { createRequire as __toolwrightRequire } from 'node:module';
var require = __toolwrightRequire(import.meta.url);`;
