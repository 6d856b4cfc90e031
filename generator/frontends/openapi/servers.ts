// Decides where an operation's requests go. Once the source has a `baseUrl`, only the configuration can name a host.

import { getOwn, isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { Source } from '../../config/config.js';
import { quoted } from '../../diagnostics/wording.js';
import { placeOf } from '../../model/places.js';
import { listAt, mapAt } from '../../schema/accessors.js';
import { type Document, Unsupported } from './document.js';
import type { Operation } from './operations.js';

const MAX_URL_LENGTH = 2000;

export class Servers {
  /** The document's first server, which may be relative. */
  readonly first: string;
  /** Undefined if neither the source nor the document gives a whole address. */
  private readonly base: string | undefined;

  constructor(
    private readonly document: Document,
    private readonly source: Source,
  ) {
    this.first = document.version === '2.0' ? this.#swaggerServer() : (this.#serversOf(document.root)[0] ?? '');
    const baseUrl = source.baseUrl && trimmed(source.baseUrl);
    const isOrigin = baseUrl && /^https?:\/\/[^/]*$/i.test(baseUrl);
    this.base = isOrigin ? baseUrl + (relativePath(this.first) ?? '') : (baseUrl ?? absolute(this.first));
  }

  addressOf({ written, pathItem }: Operation): string | undefined {
    const holder = listAt(written, 'servers').length > 0 ? written : pathItem;
    const own = this.#serversOf(holder);
    const { base, source } = this;
    const named = own
      .map((url) => getOwn(source.servers ?? {}, url) ?? getOwn(source.servers ?? {}, `${url}/`))
      .find(Boolean);
    if (named) return trimmed(named);
    if (own.length === 0 || (base && own.includes(this.first))) return base;
    const address = own.map((url) => this.#allowed(url)).find(Boolean);
    if (address) return address;
    const [url = ''] = own;
    throw new Unsupported(
      `it has a server of its own, ${quoted(url || '/')}, which the source does not name`,
      placeOf(holder, 'servers')?.key,
      "If that server may get the source's credentials, give its address under the source's `servers`.",
    );
  }

  #allowed(url: string): string | undefined {
    const { base, first, source } = this;
    const path = relativePath(url);
    const origin = /^https?:\/\/[^/]*/i.exec(base ?? '')?.[0];
    const address = path === undefined ? absolute(url) : origin && origin + path;
    if (!source.baseUrl || (base && address && `${address}/`.startsWith(`${base}/`))) return address;
    const rest = first && url.startsWith(`${first}/`) ? relativePath(url.slice(first.length)) : undefined;
    return base && rest && base + rest;
  }

  #serversOf(holder: JsonObject): string[] {
    this.document.spend(listAt(holder, 'servers').length);
    return listAt(holder, 'servers').flatMap((server) => {
      if (!isObject(server) || typeof server.url !== 'string' || server.url.length > MAX_URL_LENGTH) return [];
      const fill = (whole: string, name: string): string => {
        const value = this.document.textAt(mapAt(mapAt(server, 'variables'), name), 'default');
        return value !== undefined && value.length < MAX_URL_LENGTH ? value : whole;
      };
      return trimmed(server.url.trim().replace(/\{([^{}]*)\}/g, fill));
    });
  }

  #swaggerServer(): string {
    const { root } = this.document;
    const schemes = listAt(root, 'schemes');
    const scheme = schemes.includes('http') && !schemes.includes('https') ? 'http' : 'https';
    const path = typeof root.basePath === 'string' ? root.basePath.replace(/^\/?/, '/') : '';
    return trimmed((typeof root.host === 'string' ? `${scheme}://${root.host}` : '') + path);
  }
}

function trimmed(url: string): string {
  return url.replace(/(?<!\/)\/+$/, '');
}

/** It has no braces, which the gateway would take for a variable of its environment or for an argument. */
function absolute(url: string): string | undefined {
  const whole = url.startsWith('//') ? `https:${url}` : url;
  if (!/^https?:\/\/[^{}?#@]+$/i.test(whole) || !URL.canParse(whole)) return undefined;
  const { href } = new URL(whole);
  return /[{}]/.test(href) || hasDotSegment(href) ? undefined : trimmed(href);
}

function relativePath(url: string): string | undefined {
  const path = url.replace(/^\.(?=\/|$)/, '').replace(/^(?=[\w-]+(\/|$))/, '/');
  return /^(\/[\w.~:@$,=+-]+)*$/.test(path) && !hasDotSegment(path) ? path : undefined;
}

export function hasDotSegment(path: string): boolean {
  return /(^|\/|%2f|%5c)(\.|%2e){1,2}(\/|%2f|%5c|;|$)/i.test(path);
}
