import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Span } from '../../model/places.js';
import { packageRoot } from '../../package-files.js';
import { isInside } from '../../source/paths.js';

export const MODULE_FILE = /\.([cm]?[jt]s|[jt]sx)$/;

const COMMENT_LINE = /^[ \t]*(\/\/|\* ).*/gm;
const LOCATION = /import\.meta|__dirname|__filename|createRequire|module\.parent|require\.(resolve|main)/;
const COMPUTED_LOAD = /(?<![.\w$])(require|import)\((?!\s*(['"])[^'"]*\2\s*\))/;
const REQUIRE_AS_VALUE = /[=(,?:|&]\s*require\s*[,;):|\n]/;

/** A module's text, with the offsets that diagnostics use. */
export function readModule(file: string): string {
  return new TextDecoder().decode(readFileSync(file));
}

export function spanOfImport(file: string, specifier: string): Span {
  const text = readModule(file);
  const starts = ["'", '"', '`'].map((quote) => text.indexOf(quote + specifier + quote)).filter((at) => at >= 0);
  const start = starts.length > 0 ? Math.min(...starts) : 0;
  return { file, start, end: start + specifier.length + 2 };
}

/** Whether a module is generated, or is Toolwright's own. */
export function isOurs(file: string, out: string): boolean {
  return isInside(out, file) || isInside(join(packageRoot, 'lib'), file);
}

export function withoutCommentLines(text: string): string {
  return text.replace(COMMENT_LINE, '');
}

/** Whether a module may depend on where it is. It is a quick look, so that most builds never load the tracer. */
export function isSuspect(file: string, out: string): boolean {
  if (!MODULE_FILE.test(file) || isOurs(file, out)) return false;
  const code = withoutCommentLines(readModule(file));
  return [LOCATION, COMPUTED_LOAD, REQUIRE_AS_VALUE].some((pattern) => pattern.test(code));
}
