// Makes an App's page into one document. A host shows it in a frame that has no address, so it could load no local file.

import { dirname, join } from 'node:path';
import { isObject, tryParseJson } from '../../../../runtime/shared/json.js';
import { Refusal, type Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { attempt } from '../../../helpers.js';
import { applyEdits, type Edit } from '../../../model/edits.js';
import { MAX_PAGE_BYTES } from '../../../model/limits.js';
import type { Span } from '../../../model/places.js';
import type { Bundle, PageBundler, Piece } from './bundler.js';
import { attribute, contentOf, type Element, elementsOf } from './elements.js';

export interface Page {
  readonly html: string;
  /** What it still loads from other sites. */
  readonly remote: readonly { readonly url: string; readonly span: Span }[];
}

const MEDIA_ATTRIBUTES = new Map([
  ['img', ['src', 'srcset']],
  ['source', ['src', 'srcset']],
  ['video', ['src', 'poster']],
  ['audio', ['src']],
  ['track', ['src']],
  ['input', ['src']],
  ['image', ['href']],
]);
const CLASSIC_SCRIPT = /^((text|application)\/(java|ecma|type)script)?$/;
/** They are about fetching, or would keep an inline element from working. */
const LOADING_ATTRIBUTE = /^(src|href|rel|type|async|defer|integrity|crossorigin)$/;

export class Inliner {
  readonly #edits: Edit[] = [];
  readonly #remote: Page['remote'][number][] = [];
  readonly #modules: { element: Element; piece: Piece }[] = [];
  readonly #mappedImports: string[] = [];
  #deferred = '';
  #bytes: number;

  constructor(
    private readonly file: string,
    private readonly html: string,
    private readonly bundler: PageBundler,
    private readonly report: Report,
  ) {
    this.#bytes = Buffer.byteLength(html);
  }

  async run(): Promise<Page> {
    const elements = elementsOf(this.file, this.html);
    for (const element of elements) {
      if (element.tagName === 'script') await this.#script(element);
      else if (element.tagName === 'link') await this.#link(element);
      else if (element.tagName === 'style') await this.#style(element);
      else for (const name of MEDIA_ATTRIBUTES.get(element.tagName) ?? []) this.#media(element, name);
    }
    await this.#joinModules();
    const body = elements.find(({ tagName }) => tagName === 'body');
    const end = body?.sourceCodeLocation.endTag?.startOffset ?? this.html.length;
    this.#edits.push({ span: { file: this.file, start: end, end }, text: this.#deferred });
    return { html: applyEdits(this.html, this.#edits).replace(/\r\n?/g, '\n'), remote: this.#remote };
  }

  /** Counts text that the page gains. */
  #added(text: string, span: Span): string {
    this.#bytes += Buffer.byteLength(text);
    if (this.#bytes <= MAX_PAGE_BYTES) return text;
    const message = "With this, the App's page is over the limit of 16 MB.";
    const hint = 'Load large files from a site that `_meta.ui.csp.resourceDomains` lists, or make them smaller.';
    throw new Refusal({ code: 'limit-exceeded', message, hint, span });
  }

  async #script(element: Element): Promise<void> {
    const type = attribute(element, 'type')?.trim().toLowerCase() ?? '';
    if (type === 'importmap') {
      const { start, end } = contentOf(element);
      const map = tryParseJson(this.html.slice(start, end));
      const names = isObject(map) && isObject(map.imports) ? Object.keys(map.imports) : [];
      this.#mappedImports.push(...names.filter((name) => !/^[./]/.test(name)).map((name) => name.replace(/\/$/, '/*')));
    }
    if (type !== 'module' && !CLASSIC_SCRIPT.test(type)) return;
    const file = this.#localFile(element, 'src');
    if (type === 'module') {
      const piece = attribute(element, 'src') === undefined ? contentOf(element) : file;
      if (piece) this.#modules.push({ element, piece });
    } else if (file) {
      const tags = tagsOf(await this.bundler.script(file), this.#ownAttributes(element));
      const text = this.#added(tags, this.#spanOf(element, 'src'));
      // An inline script cannot be deferred, so it moves to the end.
      const isDeferred = attribute(element, 'defer') !== undefined;
      if (isDeferred) this.#deferred += text;
      this.#replace(element, isDeferred ? '' : text);
    }
  }

  async #joinModules(): Promise<void> {
    const last = this.#modules.at(-1)?.element;
    if (!last) return;
    const bundle = await this.bundler.modules(
      this.#modules.map(({ piece }) => piece),
      this.#mappedImports,
    );
    const text = this.#added(tagsOf(bundle, ' type="module"'), this.#spanOf(last, 'type'));
    for (const { element } of this.#modules) this.#replace(element, element === last ? text : '');
  }

  async #link(element: Element): Promise<void> {
    const relations = attribute(element, 'rel')?.toLowerCase().split(/\s+/) ?? [];
    if (relations.includes('icon')) this.#media(element, 'href');
    const file = relations.includes('stylesheet') ? this.#localFile(element, 'href') : undefined;
    if (!file) return;
    const text = `<style${this.#ownAttributes(element)}>${await this.bundler.style(file)}</style>`;
    this.#replace(element, this.#added(text, this.#spanOf(element, 'href')));
  }

  async #style(element: Element): Promise<void> {
    const span = { file: this.file, ...contentOf(element) };
    if (!/@import|url\(/i.test(this.html.slice(span.start, span.end))) return;
    this.#edits.push({ span, text: this.#added(await this.bundler.style(span), span) });
  }

  #media(element: Element, name: string): void {
    const written = attribute(element, name);
    if (written === undefined) return;
    const embed = (address: string): string => {
      const file = this.#localFile(element, name, address);
      if (!file) return address;
      return this.#added(this.bundler.dataUrl(file), this.#spanOf(element, name)) + (/#.*/.exec(address)?.[0] ?? '');
    };
    const value =
      name === 'srcset'
        ? written.replace(/([^\s,]\S*?)(,+\s|,*$|\s[^,]*)/g, (_, address, rest) => embed(address) + rest)
        : embed(written);
    const text = `${name}="${value.replaceAll('&', '&amp;').replaceAll('"', '&quot;')}"`;
    if (value !== written) this.#edits.push({ span: this.#spanOf(element, name), text });
  }

  /** Undefined for an address that is not local, and once a missing file has been reported. */
  #localFile(element: Element, name: string, address = attribute(element, name)?.trim()): string | undefined {
    const span = this.#spanOf(element, name);
    if (address && /^(https?:)?\/\//i.test(address)) this.#remote.push({ url: address, span });
    if (!address || /^([a-z][\w+.-]*:|\/\/|#)/i.test(address)) return undefined;
    const path = address.replace(/[?#].*/s, '');
    // As with a development server, `/` is the page's own folder.
    const file = join(dirname(this.file), attempt(() => decodeURIComponent(path)) ?? path);
    const found = [file, file.replace(/\.(m?)js$/, '.$1ts')].find((each) => this.bundler.isFile(each));
    const hint = 'Give its path relative to this page.';
    if (!found) this.report({ code: 'reference-missing', message: `There is no file ${quoted(path)}.`, hint, span });
    return found;
  }

  #ownAttributes(element: Element): string {
    const kept = element.attrs.filter(({ name }) => !LOADING_ATTRIBUTE.test(name));
    return kept
      .map(({ name }) => this.#spanOf(element, name))
      .map(({ start, end }) => ` ${this.html.slice(start, end)}`)
      .join('');
  }

  #spanOf({ sourceCodeLocation: whole }: Element, name: string): Span {
    const { startOffset: start, endOffset: end } = whole.attrs?.[name] ?? whole.attrs?.[`xlink:${name}`] ?? whole;
    return { file: this.file, start, end };
  }

  #replace({ sourceCodeLocation: { startOffset: start, endOffset: end } }: Element, text: string): void {
    this.#edits.push({ span: { file: this.file, start, end }, text });
  }
}

function tagsOf({ script, style }: Bundle, attributes: string): string {
  return `${style && `<style>${style}</style>`}<script${attributes}>${script}</script>`;
}
