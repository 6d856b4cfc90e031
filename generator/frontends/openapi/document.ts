import { basename, dirname, relative, resolve, sep } from 'node:path';
import { getOwn, isObject, type Json, type JsonObject, pointerKeys, valueAt } from '../../../runtime/shared/json.js';
import { Refusal, unlessRefused } from '../../diagnostics/finding.js';
import { quoted } from '../../diagnostics/wording.js';
import { attempt, remember } from '../../helpers.js';
import { MAX_DOCUMENT_BYTES } from '../../model/limits.js';
import { mergeMembers, placeOf, type Span } from '../../model/places.js';
import { listAt } from '../../schema/accessors.js';
import { isInside } from '../../source/paths.js';
import { encodingFault, readSource } from '../../source/read-source.js';
import type { FrontEndContext } from '../frontend.js';
import { parseDocument, SHORTEN_HINT, type Spent } from './parse.js';

const MAX_HOPS = 64;
/** References multiply, so the size of a document does not bound the work that it asks for. */
const MAX_STEPS = 30_000_000;
const MAX_STEPS_FOR_ONE_PART = 3_000_000;

/** Why one operation cannot be served. The reason completes "… is left out:". */
export class Unsupported {
  constructor(
    readonly reason: string,
    readonly span?: Span,
    readonly hint?: string,
  ) {}
}

/** For a part of the document that an operation can do without. */
export function unlessUnsupported<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}

/** An OpenAPI document and the files that it refers to. It throws a `Refusal` where none of it can be used. */
export class Document {
  readonly root: JsonObject;
  readonly version: '2.0' | '3.0' | '3.1';
  readonly #files = new Map<string, Json | Refusal>();
  readonly #targets = new WeakMap<JsonObject, Json>();
  readonly #spent: Spent = { events: 0, aliasedSize: 0 };
  #charactersRead = 0;
  #steps = 0;
  #lastStepOfPart = Infinity;

  constructor(
    readonly file: string,
    /** Receives the text of each file that is read, by which the next build knows whether anything has changed. */
    readonly texts: Map<string, string | undefined>,
    private readonly context: Omit<FrontEndContext, 'report'>,
  ) {
    const root = this.#load(file);
    if (root instanceof Refusal) throw root;
    this.root = isObject(root) ? root : {};
    const key = 'openapi' in this.root ? 'openapi' : 'swagger';
    const version = /^(2\.0|3\.[01])(?!\d)/.exec(this.textAt(this.root, key) ?? '')?.[1];
    if (!version) {
      throw new Refusal({
        code: 'definition-invalid',
        message: 'This is not an OpenAPI 3.0, OpenAPI 3.1 or Swagger 2.0 document.',
        hint: 'Give the source the main file of the document, which has a line such as `openapi: 3.1.0`.',
        span: placeOf(this.root, key)?.value ?? { file, start: 0, end: 0 },
      });
    }
    this.version = version as Document['version'];
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw this.tooLarge();
    if (this.#steps > this.#lastStepOfPart) throw new Unsupported('its references multiply past the limit');
  }

  /** Gives one part of the document a share of the work, so that it cannot use up that of the others. */
  readPart<Result>(read: () => Result): Result {
    this.#lastStepOfPart = this.#steps + MAX_STEPS_FOR_ONE_PART;
    try {
      return read();
    } finally {
      this.#lastStepOfPart = Infinity;
    }
  }

  tooLarge(): Refusal {
    return new Refusal({
      code: 'limit-exceeded',
      message: 'With their references expanded, the included operations are too large for one source.',
      hint: 'Name fewer operations in `include`.',
      span: placeOf(this.root, 'paths')?.key,
    });
  }

  /** A scalar as it was written, since `1.0` in YAML is often meant as text. */
  textAt(container: JsonObject | Json[], key: string | number): string | undefined {
    const value = getOwn(container as JsonObject, String(key));
    if (typeof value !== 'number' && typeof value !== 'boolean') return typeof value === 'string' ? value : undefined;
    const span = placeOf(container, key)?.value;
    return span ? this.texts.get(span.file)?.slice(span.start, span.end) : String(value);
  }

  /** An operation's own list, or else the one that the document gives for all. */
  inheritedList(operation: JsonObject, key: 'consumes' | 'produces' | 'security'): Json[] {
    const list = listAt(key in operation ? operation : this.root, key);
    this.spend(list.length);
    return list;
  }

  /** A path item, a parameter, a body or a response, with its `$ref` followed. Anything but an object gives `{}`. */
  resolve(value: Json | undefined): JsonObject {
    let current = isObject(value) ? value : {};
    for (let hops = 0; typeof current.$ref === 'string'; hops++) {
      if (hops === MAX_HOPS) throw unfollowed(current, 'leads back to itself');
      const target = this.targetOf(current);
      const siblings = mergeMembers(current);
      delete siblings.$ref;
      current = mergeMembers(isObject(target) ? target : {}, siblings);
      this.spend(Object.keys(current).length);
    }
    return current;
  }

  /** What an object's `$ref` points at. */
  targetOf(holder: JsonObject): Json {
    return remember(this.#targets, holder, () => {
      const target = this.lookUp(holder, '$ref');
      if (target === undefined || target === null) throw unfollowed(holder, 'points at nothing');
      return target;
    });
  }

  /** Follows the reference under a key, from the file in which it stands. */
  lookUp(holder: JsonObject, key: string): Json | undefined {
    const [, address = '', fragment] = /^([^#]*)(#.*)?$/s.exec(String(holder[key])) ?? [];
    const from = placeOf(holder, key)?.value.file ?? this.file;
    if (/^([a-z][a-z\d+.-]*:|[/\\]{2})/i.test(address)) {
      const hint = 'Save its target beside the document, and refer to it by a relative path.';
      throw unfollowed(holder, 'is a URL, and a build never uses the network', hint, key);
    }
    const file = address ? resolve(dirname(from), attempt(() => decodeURIComponent(address)) ?? address) : from;
    if (!this.#files.has(file) && !this.#mayRead(file)) {
      if (this.texts.has(file)) throw unfollowed(holder, 'names a file that does not exist', undefined, key);
      const hint =
        "Keep it in a `.json`, `.yaml` or `.yml` file that is not hidden, in the project or the document's folder.";
      throw unfollowed(holder, 'does not name a file that the document is allowed to read', hint, key);
    }
    const content = this.#load(file);
    if (content instanceof Refusal) {
      const { message, span } = content.finding;
      throw new Unsupported('a file that it refers to cannot be used', span, message);
    }
    const pointer = fragment ?? '#';
    // Many documents do not encode a `%` in a name.
    const keys = pointerKeys(pointer) ?? pointerKeys(pointer.replaceAll('%', '%25'));
    return keys && valueAt(content, keys);
  }

  /** What a reference reads can end up in a tool's description, so a document may not reach for other files. */
  #mayRead(file: string): boolean {
    const { config, workspace } = this.context;
    const isOpen = (folder: string, path: string): boolean =>
      isInside(folder, path) &&
      /\.(json|ya?ml)$/i.test(path) &&
      !/^toolwright\.config\./i.test(basename(path)) &&
      !relative(folder, path)
        .split(sep)
        .some((name) => name.startsWith('.'));
    const folders = [config.root, dirname(this.file)];
    if (!folders.some((folder) => isOpen(folder, file))) return false;
    if (workspace.kindOf(file) !== 'file') {
      // The document must be read again once the file is there.
      this.texts.set(file, undefined);
      return false;
    }
    return folders.some((folder) => isOpen(workspace.realPath(folder), workspace.realPath(file)));
  }

  #load(file: string): Json | Refusal {
    return remember(this.#files, file, () => {
      if (this.#charactersRead > MAX_DOCUMENT_BYTES) {
        const message = "The document's other files are already past the limit of 64 MB.";
        return new Refusal({
          code: 'limit-exceeded',
          message,
          hint: SHORTEN_HINT,
          span: { file: this.file, start: 0, end: 0 },
        });
      }
      const { workspace } = this.context;
      let refusal: Refusal | undefined;
      const refuse = (finding: Refusal['finding']): void => {
        refusal = new Refusal(finding);
      };
      this.texts.set(file, workspace.read(file));
      this.#charactersRead += this.texts.get(file)?.length ?? 0;
      const text = readSource(workspace, file, (it) => refuse({ hint: SHORTEN_HINT, ...it }), MAX_DOCUMENT_BYTES);
      const value = text === undefined ? null : unlessRefused(() => this.#parse(file, text), refuse);
      return refusal ?? value ?? null;
    });
  }

  #parse(file: string, text: string): Json {
    // Published documents do hold U+FFFD.
    const fault = encodingFault(file, text, () => this.context.workspace.readBytes(file));
    if (fault) throw new Refusal(fault);
    return parseDocument(file, text, this.#spent);
  }
}

function unfollowed(holder: JsonObject, fault: string, hint = 'Correct the reference.', key = '$ref'): Unsupported {
  return new Unsupported(`the reference ${quoted(String(holder[key]))} ${fault}`, placeOf(holder, key)?.value, hint);
}
