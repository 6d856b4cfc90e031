import { isUtf8 } from 'node:buffer';
import type { HttpRequest } from '../../core/http.js';
import { valueAt } from '../../shared/json.js';
import type { RegistryTool } from '../../shared/registry.js';

/** Proxies route on `Mcp-Param-*` headers, so each must say what the body says. Returns the first disagreement. */
export function checkHeaderArguments(
  tool: RegistryTool,
  given: unknown,
  request: Pick<HttpRequest, 'header'>,
): string | undefined {
  for (const { keys, header } of tool.headerArguments ?? []) {
    const name = `Mcp-Param-${header}`;
    const text = request.header(name.toLowerCase());
    const value = valueAt(given, keys) ?? undefined;
    const argument = `the argument \`${keys.join('.')}\``;
    if (text === undefined) {
      if (value !== undefined) return `The header ${name} is missing. It must repeat ${argument}.`;
      continue;
    }
    const decoded = decode(text);
    if (decoded === undefined) return `The header ${name} is not valid Base64.`;
    const isSameNumber = typeof value === 'number' && /^-?\d+(\.\d+)?$/.test(decoded) && Number(decoded) === value;
    const isSameText = value !== undefined && typeof value !== 'object' && decoded === String(value);
    if (!isSameNumber && !isSameText) return `The header ${name} disagrees with ${argument}.`;
  }
  return undefined;
}

function decode(text: string): string | undefined {
  const encoded = /^=\?base64\?(.*)\?=$/.exec(text)?.[1];
  if (encoded === undefined) return text;
  const bytes = Buffer.from(encoded, 'base64');
  // Node's decoder skips what it does not understand.
  return bytes.toString('base64') === encoded && isUtf8(bytes) ? bytes.toString() : undefined;
}
