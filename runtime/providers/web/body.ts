import { randomUUID } from 'node:crypto';
import { getOwn, isObject, type Json } from '../../shared/json.js';
import type { HttpBody, HttpField } from '../../shared/registry-http.js';
import { asIs, encodeForForm, formText, type Outgoing, pairsOf, refusal, textOf } from './styles.js';

export interface EncodedBody {
  readonly contentType: string;
  readonly content: string | Buffer;
}

type Field = Outgoing & HttpField;

interface Part {
  readonly name: string;
  readonly content: string | Buffer;
  readonly filename?: string;
  readonly contentType?: string;
}

/** The body, from the arguments that go in it. Undefined where none is sent. */
export function encodeBody(plan: HttpBody, given: readonly Outgoing[]): EncodedBody | undefined {
  const { format, contentType } = plan;
  const [whole] = plan.argument === undefined ? [] : given;
  if (given.length === 0 && (plan.optional || plan.argument !== undefined)) return undefined;
  if (format === 'json') {
    const value = whole ? whole.value : Object.fromEntries(given.map(({ name, value }) => [name, value]));
    return { contentType, content: JSON.stringify(value) };
  }
  if (whole?.value === null) return undefined;
  if (whole && format === 'text') return { contentType, content: textOf(whole.value, whole) };
  if (whole && format === 'base64') return { contentType, content: bytesOf(whole.value, whole) };
  const fields = (whole ? membersOf(whole) : given).map(
    (it): Field => ({ ...it, ...getOwn(plan.fields ?? {}, it.name) }),
  );
  if (format === 'multipart') return multipart(contentType, fields.flatMap(partsOf));
  return { contentType, content: formText(fields.flatMap((field) => pairsOf(field, encodeForForm))) };
}

function membersOf(whole: Outgoing): Outgoing[] {
  if (!isObject(whole.value)) throw refusal(whole, 'must be an object');
  return Object.entries(whole.value).map(([name, value]) => ({ ...whole, name, value }));
}

function bytesOf(value: Json | undefined, outgoing: Outgoing): Buffer {
  const text = typeof value === 'string' ? value.replace(/\s/g, '') : undefined;
  // Node's decoder would skip what it cannot read.
  if (text !== undefined && /^[\w+/-]*={0,2}$/.test(text) && text.length % 4 !== 1) return Buffer.from(text, 'base64');
  throw refusal(outgoing, 'must give its bytes as base64');
}

function partsOf(field: Field): Part[] {
  const { name, value, contentType } = field;
  if (value === null) return [];
  if (field.file) return [value].flat().map((file) => filePart(file, field));
  if (field.style) return pairsOf(field, asIs).map(([key, content]) => ({ name: key, content, contentType }));
  if (/[/+]json\b/.test(contentType ?? '')) return [{ name, content: JSON.stringify(value), contentType }];
  return [value].flat().flatMap((item) => {
    const implied = typeof item === 'object' ? 'application/json' : undefined;
    return item === null ? [] : { name, content: textOf(item, field), contentType: contentType ?? implied };
  });
}

function filePart(file: Json, field: Field): Part {
  const given = isObject(file) ? file : { base64: file };
  const contentType = String(given.contentType ?? field.contentType ?? 'application/octet-stream');
  if (/[^ -~]/.test(contentType)) throw refusal(field, 'must have a `contentType` of printable ASCII');
  const filename = textOf(given.filename ?? field.name, field);
  // Some servers take a file's name for a path.
  if (/[/\\]/.test(filename)) throw refusal(field, 'must have a `filename` without slashes');
  return { name: field.name, content: bytesOf(given.base64, field), filename, contentType };
}

/** Not `FormData`, which changes the line breaks in a text and cannot give a type to a part that is no file. */
function multipart(mediaType: string, parts: readonly Part[]): EncodedBody {
  const boundary = `toolwright-${randomUUID()}`;
  const quote = (text: string): string => `"${text.replace(/["\\\p{Cc}]/gu, encodeURIComponent)}"`;
  const chunks = parts.flatMap(({ name, content, filename, contentType }) => [
    `--${boundary}\r\nContent-Disposition: form-data; name=${quote(name)}`,
    filename === undefined ? '' : `; filename=${quote(filename)}`,
    contentType === undefined ? '' : `\r\nContent-Type: ${contentType}`,
    '\r\n\r\n',
    content,
    '\r\n',
  ]);
  const content = Buffer.concat([...chunks, `--${boundary}--\r\n`].map((chunk) => Buffer.from(chunk)));
  return { contentType: `${mediaType}; boundary=${boundary}`, content };
}
