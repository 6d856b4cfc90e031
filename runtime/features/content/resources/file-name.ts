// The part of reading a `file` resource that needs no disk.
import { GatewayError } from '../../../shared/errors.js';
import { getOwn, type JsonObject } from '../../../shared/json.js';
import type { FileProvider } from '../../../shared/registry-kinds.js';

/** On Windows, a colon names a drive or a file's hidden stream. */
const FORBIDDEN = process.platform === 'win32' ? /[\\\0:]/ : /[\\\0]/;

export function tooLarge(maxBytes: number): GatewayError {
  return new GatewayError('tool_error', `The resource is larger than the limit of ${maxBytes} bytes.`);
}

/** A variable cannot begin a name with a dot, which rules out `..` and hidden files alike. */
export function nameOf({ file }: FileProvider, variables: JsonObject): string | undefined {
  let name = '';
  let hasVariable = false;
  for (const part of file) {
    const text = typeof part === 'string' ? part : getOwn(variables, part.variable);
    if (typeof text !== 'string') return undefined;
    if (typeof part !== 'string' && (FORBIDDEN.test(text) || (!part.isPath && text.includes('/')))) return undefined;
    hasVariable ||= typeof part !== 'string';
    // The text after a variable is looked at too: with an empty `slug`, `{slug}.md` names a hidden file.
    const startsName = name === '' || name.endsWith('/');
    if (hasVariable && startsName && /^[./]/.test(text)) return undefined;
    if (typeof part !== 'string' && /\/[./]/.test(text)) return undefined;
    name += text;
  }
  return name;
}
