// One function for each context that users' text can land in. Nothing else in the emitters may escape anything.

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const LINE_WIDTH = 100;
// Line breaks, controls and bidirectional overrides, which would end or disguise the text around them.
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu;

/** Each code unit as a `\u` escape, which both JavaScript and JSON read. */
export function unicodeEscapes(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function escapeUnseen(text: string): string {
  return text.replace(UNSEEN, (character) => (character === '\n' ? '\\n' : unicodeEscapes(character)));
}

function stringLiteral(text: string): string {
  return /^[ -&(-[\]-~]*$/.test(text) ? `'${text}'` : `'${escapeUnseen(text.replace(/['\\]/g, '\\$&'))}'`;
}

export function propertyKey(key: string): string {
  // Written plainly, this one key would set the object's prototype.
  if (key === '__proto__') return "['__proto__']";
  return IDENTIFIER.test(key) ? key : stringLiteral(key);
}

/** A JavaScript expression for JSON data, on one line where it fits. `depth` is the indent of the line it starts on. */
export function literal(value: unknown, depth = 0): string {
  if (typeof value === 'string') return stringLiteral(value);
  if (typeof value !== 'object' || value === null) return String(value);
  const isList = Array.isArray(value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => (isList ? '' : `${propertyKey(key)}: `) + literal(member, depth + 1));
  const [open, close] = isList ? '[]' : '{}';
  const line = members.join(', ');
  if (line.length + depth * 2 < LINE_WIDTH && !line.includes('\n'))
    return isList || !line ? open + line + close : `{ ${line} }`;
  const margin = '  '.repeat(depth);
  return `${open}\n${members.map((member) => `${margin}  ${member},\n`).join('')}${margin}${close}`;
}

/** A property access, such as `.name` or `['not a name']`. */
export function access(key: string): string {
  return IDENTIFIER.test(key) ? `.${key}` : `[${stringLiteral(key)}]`;
}

/** One line of a comment. A backslash also disarms `@ts-nocheck`, `@internal` and the like. */
export function comment(text: string): string {
  return escapeUnseen(text)
    .replaceAll('*/', '*\\/')
    .replace(/(?<!\w)@/g, '\\@');
}

export function json(value: unknown, depth = 0): string {
  return JSON.stringify(value, null, 2).replaceAll('\n', `\n${'  '.repeat(depth)}`);
}

/** For a template that writes each member on a line of its own. */
export function present(fields: object): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
