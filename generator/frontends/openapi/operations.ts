// Lists a document's operations, names them, and picks those that the source includes.

import { matchesGlob } from '../../../runtime/shared/glob.js';
import { isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { Config, Source } from '../../config/config.js';
import { MAX_ID_LENGTH } from '../../config/ids.js';
import { quoted } from '../../diagnostics/wording.js';
import { remember } from '../../helpers.js';
import { encodeWireName, isReserved, pathOf, shortHash } from '../../model/names.js';
import { placeOf, type Span } from '../../model/places.js';
import { listAt, mapAt } from '../../schema/accessors.js';
import { type Document, Unsupported } from './document.js';
import { overwrittenIn } from './parse.js';
import { withoutAccents } from './text.js';

const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace'];
/** The longest name that every default client takes. */
const PORTABLE_NAME_LENGTH = 46;

export interface Operation {
  readonly id: string;
  /** In capitals. */
  readonly method: string;
  readonly path: string;
  readonly written: JsonObject;
  readonly pathItem: JsonObject;
  readonly span: Span;
}

type OnLeftOut = (subject: string, why: Unsupported) => void;

export function listOperations(document: Document, onLeftOut: OnLeftOut): Operation[] {
  const paths = mapAt(document.root, 'paths');
  for (const [path, span] of overwrittenIn(paths)) onLeftOut(`The path ${quoted(path)}`, writtenTwice(span));
  const operations = Object.entries(paths).flatMap(([path, item]) => {
    if (path.startsWith('x-')) return [];
    try {
      const pathItem = document.resolve(item);
      reportLostMethods(path, pathItem, onLeftOut);
      return METHODS.flatMap((key): Operation[] => {
        const written = pathItem[key];
        if (!isObject(written)) return [];
        const operationId = document.textAt(written, 'operationId') ?? '';
        document.spend(path.length + operationId.length);
        const id = idOf(operationId) || idOf(`${key} ${path.replaceAll('/', ' ')}`);
        return [{ id, method: key.toUpperCase(), path, written, pathItem, span: placeOf(pathItem, key)?.key as Span }];
      });
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      onLeftOut(`The path ${quoted(path)}`, error);
      return [];
    }
  });
  return withDistinctIds(operations);
}

/** These slips in a hand-written document would otherwise drop an operation without a word. */
function reportLostMethods(path: string, pathItem: JsonObject, onLeftOut: OnLeftOut): void {
  for (const key of METHODS) {
    const method = key.toUpperCase();
    const [replaced, inCapitals] = [overwrittenIn(pathItem).get(key), placeOf(pathItem, method)?.key];
    const leaveOut = (why: Unsupported): void => onLeftOut(quoted(`${method} ${path}`), why);
    if (replaced) leaveOut(writtenTwice(replaced));
    if (inCapitals) leaveOut(new Unsupported('its method is in capitals', inCapitals, 'Write it in lower case.'));
  }
}

function writtenTwice(span: Span): Unsupported {
  return new Unsupported('the same key follows, and replaces it', span, 'Join the two, or remove one.');
}

function idOf(text: string): string {
  const id = withoutAccents(text)
    .split('/')
    .map((segment) =>
      segment
        .split(/[^\w.-]+/)
        .filter(Boolean)
        .join('_'),
    )
    .filter((segment) => /[a-z\d]/i.test(segment))
    .join('/');
  return id.length <= MAX_ID_LENGTH ? id : withHash(id, id);
}

function withHash(id: string, source: string): string {
  return `${id.slice(0, MAX_ID_LENGTH - 9)}_${shortHash(source)}`;
}

/** All that share a name are renamed, so that reordering the document cannot hand an id to another operation. */
function withDistinctIds(operations: Operation[]): Operation[] {
  const groups = new Map<string, Operation[]>();
  // `wireNameOf` puts `api_` in front of a reserved name.
  const keyOf = ({ id }: Operation): string =>
    encodeWireName(id, { maxWireNameLength: Infinity }).replace(/^api_(?=tb_)/, '');
  for (const operation of operations) remember(groups, keyOf(operation), () => []).push(operation);
  return operations.map((operation) => {
    const { id, method, path } = operation;
    return groups.get(keyOf(operation))?.length === 1
      ? operation
      : { ...operation, id: withHash(id, `${method} ${path}`) };
  });
}

/** Whether an item of `include` or `exclude` is for this operation. */
export function selects(selector: string, operation: Operation): boolean {
  if (!selector.startsWith('tag:')) return isNamedBy(selector, operation) || matchesGlob(selector, operation.id);
  return listAt(operation.written, 'tags').some(
    (tag) => typeof tag === 'string' && matchesGlob(selector.slice(4), tag),
  );
}

export function isNamedBy(selector: string, { id, written }: Operation): boolean {
  return selector === id || selector === written.operationId;
}

/** Nobody can edit these names, so they are kept short enough unless the project sets its own limit. */
export function wireNameOf({ id }: Operation, { mount }: Source, config: Config): string {
  const maxWireNameLength = 'maxWireNameLength' in config.written ? config.maxWireNameLength : PORTABLE_NAME_LENGTH;
  const encode = (path: string): string => encodeWireName(path, { ...config, maxWireNameLength });
  const path = pathOf(mount, id);
  return encode(isReserved(encode(path).replaceAll('-', '_'), config) ? `api_${path}` : path);
}
