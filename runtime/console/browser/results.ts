import { GatewayError, messageOf } from '../../shared/errors.js';
import { isObject, type Json, type JsonObject } from '../../shared/json.js';
import { disclosure, h, note } from './dom.js';

/** Past this, the elements that colour it would cost more than they help. */
const MAX_COLOURED_LENGTH = 50_000;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.e+-]*|true|false|null)/;
const BLOCK_TYPES: readonly Json[] = ['text', 'image', 'audio', 'resource', 'resource_link'];

/** A result as the plain routes give it: a string, an object, or `{ content }` with MCP's blocks. */
export function resultView(result: Json): HTMLElement {
  if (typeof result === 'string') return textView(result);
  const content = isObject(result) && Object.keys(result).length === 1 ? result.content : undefined;
  if (!Array.isArray(content) || !content.every(isBlock)) return jsonView(result);
  return h(
    'div',
    { class: 'stack' },
    content.length === 0 && note('The tool returned no content.'),
    ...content.map(blockView),
    // A tool's own object may happen to have this shape.
    disclosure('As JSON', jsonView(result)),
  );
}

export function jsonView(value: Json): HTMLElement {
  const text = JSON.stringify(value, null, 2);
  if (text.length > MAX_COLOURED_LENGTH) return textView(text);
  const view = h('pre', { tabindex: 0 });
  for (const [index, part] of text.split(JSON_TOKEN).entries()) {
    const kind = part.endsWith(':') ? 'key' : part.startsWith('"') ? 'string' : 'literal';
    view.append(index % 2 === 0 ? part : h('span', { class: kind }, part));
  }
  return view;
}

export function errorView(error: unknown): HTMLElement {
  const code = error instanceof GatewayError && h('code', {}, `${error.code}: `);
  return h('p', { class: 'error prose', role: 'alert' }, code, messageOf(error));
}

function textView(text: string): HTMLElement {
  return text === '' ? note('The text is empty.') : h('pre', { tabindex: 0 }, text);
}

function isBlock(value: Json): value is JsonObject {
  return isObject(value) && BLOCK_TYPES.includes(value.type ?? null);
}

/** Links to resources are shown and never followed. */
function blockView(block: JsonObject): HTMLElement {
  const { type, text, data, mimeType } = block;
  if (type === 'text' && typeof text === 'string') return textView(text);
  if ((type !== 'image' && type !== 'audio') || typeof data !== 'string') return jsonView(block);
  const src = `data:${mimeType};base64,${data}`;
  // Even an SVG can run no script and load nothing from inside an <img>.
  const media = type === 'image' ? h('img', { src, alt: 'Image from the tool' }) : h('audio', { src, controls: true });
  media.addEventListener('error', () => media.replaceWith(note(`The browser cannot read this ${type} (${mimeType}).`)));
  return media;
}
