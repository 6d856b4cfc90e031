import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { isObject, type Json, type JsonObject, valueAt } from '../../../shared/json.js';
import { listOf } from '../form/shape.js';
import { Badge, Disclosure, JsonView, Note, TextView } from '../ui/parts.js';

const BLOCK_TYPES: readonly Json[] = ['text', 'image', 'audio', 'resource', 'resource_link'];

/** A tool's result as MCP gives it. */
export function ToolResult({ result }: { result: JsonObject }): JSX.Element {
  const { structuredContent } = result;
  const repeated = JSON.stringify(structuredContent);
  const blocks = listOf(result.content).filter((block) => !repeated || valueAt(block, ['text']) !== repeated);
  return (
    <>
      {structuredContent !== undefined && <JsonView value={structuredContent} />}
      {blocks.map((block, at) => (
        <Block key={at} block={block} />
      ))}
      {structuredContent === undefined && blocks.length === 0 && <Note>The tool returned no content.</Note>}
    </>
  );
}

/** A result as an operation holds it: a string, an object, or `{ content }` with MCP's blocks. */
export function PlainResult({ result }: { result: Json }): JSX.Element {
  if (typeof result === 'string') return <TextView text={result} />;
  const content = isObject(result) && Object.keys(result).length === 1 ? result.content : undefined;
  const isBlock = (value: Json): boolean => BLOCK_TYPES.includes(valueAt(value, ['type']) ?? null);
  if (!Array.isArray(content) || !content.every(isBlock)) return <JsonView value={result} />;
  return (
    <>
      <ToolResult result={{ content }} />
      {/* A tool's own object may happen to have this shape. */}
      <Disclosure summary="As JSON">
        <JsonView value={result} />
      </Disclosure>
    </>
  );
}

export function Messages({ messages }: { messages: Json | undefined }): JSX.Element {
  return (
    <>
      {listOf(messages).map((message, at) => (
        <div key={at} class="message">
          <Badge tone="info">{String(valueAt(message, ['role']))}</Badge>
          {[valueAt(message, ['content']) ?? null].flat().map((block, index) => (
            <Block key={index} block={block} />
          ))}
        </div>
      ))}
    </>
  );
}

/** One part of a resource. HTML is shown as its source. */
export function Contents({ contents }: { contents: Json | undefined }): JSX.Element {
  if (!isObject(contents)) return <JsonView value={contents} />;
  const { uri, mimeType = 'application/octet-stream', text, blob } = contents;
  const type = String(mimeType);
  const isSvg = type === 'image/svg+xml' && typeof text === 'string';
  const encoded = isSvg ? `,${encodeURIComponent(text.toWellFormed())}` : `;base64,${blob}`;
  const isMedia = isSvg || (typeof blob === 'string' && /^(image|audio)\//.test(type));
  return (
    <div class="message">
      <Note>
        <code>{String(uri)}</code> {contents.mimeType && `· ${type}`}
      </Note>
      {isMedia && <Media type={type} encoded={encoded} />}
      {!isMedia && typeof text === 'string' && <TextView text={text} />}
      {!isMedia && typeof blob === 'string' && (
        // This type keeps the browser from showing the bytes, whatever they are.
        <a class="button" href={`data:application/octet-stream${encoded}`} download={String(uri).split('/').at(-1)}>
          Download {Math.floor(blob.replace(/={1,2}$/, '').length * 0.75).toLocaleString('en')} bytes
        </a>
      )}
    </div>
  );
}

/** Links to resources are shown and never followed. */
function Block({ block }: { block: Json }): JSX.Element {
  const { type, text, data, mimeType, resource } = isObject(block) ? block : ({} as JsonObject);
  if (type === 'text' && typeof text === 'string') return <TextView text={text} />;
  if (type === 'resource') return <Contents contents={resource} />;
  const isMedia = (type === 'image' || type === 'audio') && typeof data === 'string';
  return isMedia ? <Media type={String(mimeType)} encoded={`;base64,${data}`} /> : <JsonView value={block} />;
}

/** Even an SVG can run no script and load nothing from inside an <img>. */
function Media({ type, encoded }: { type: string; encoded: string }): JSX.Element {
  const src = `data:${type}${encoded}`;
  const [broken, setBroken] = useState<string>();
  const onError = (): void => setBroken(src);
  if (broken === src) return <Note>The browser cannot read this {type}.</Note>;
  // biome-ignore lint/a11y/useMediaCaption: MCP carries no captions.
  if (type.startsWith('audio/')) return <audio src={src} controls onError={onError} />;
  return <img src={src} alt={`A result of the type ${type}`} onError={onError} />;
}
