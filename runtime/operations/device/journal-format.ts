import { createHash } from 'node:crypto';
import { UsageError } from '../../shared/errors.js';
import { isObject, tryParseJson } from '../../shared/json.js';
import type { Outcome } from '../protocol.js';

const FORMAT = 'toolwright-journal';
const VERSION = 1;
const RECORD = /^([0-9a-f]{16}) (\{.*\})$/s;
/** What a crash can leave of a record: its beginning, and zeros where the file grew before the data arrived. */
const TORN_RECORD = /^([0-9a-f]{0,16}|[0-9a-f]{16} (\{.*)?)\0*$/s;

interface Header {
  device: string;
  /** The host and the file that this was written to; in a copy it no longer fits. */
  file: string;
  /** Of the processes that wrote this journal, the latest first. */
  tokens: string[];
}

/** `started` has neither `outcome` nor `forget`; a later record for the same id replaces an earlier one. */
export interface JournalRecord {
  id: string;
  token: string;
  outcome?: Outcome;
  forget?: true;
}

interface Contents {
  header: Header;
  unreported: Map<string, JournalRecord>;
  isTorn: boolean;
}

/** Turns records into lines. Each checksum covers all before it, so a line that is missing or moved shows too. */
export class LineChain {
  #checksum = '';

  header(header: Header): string {
    const line = JSON.stringify({ format: FORMAT, version: VERSION, ...header });
    this.advance(line);
    return `${line}\n`;
  }

  record(json: string): string {
    return `${this.advance(json)} ${json}\n`;
  }

  advance(text: string): string {
    this.#checksum = createHash('sha256').update(this.#checksum).update(text).digest('hex').slice(0, 16);
    return this.#checksum;
  }
}

export function parseJournal(text: string, path: string): Contents {
  const damaged = (line: number, reason: string): UsageError =>
    new UsageError(
      `The journal ${path} is damaged at line ${line}: ${reason}. It has not been changed. To start without it, move ` +
        'it aside: no command will run twice, but results that it had not yet delivered become result_unknown.',
    );
  const [first = '', ...lines] = text.split(/\r?\n/);
  const header = tryParseJson(first);
  if (!isObject(header) || header.format !== FORMAT) throw damaged(1, 'this is not the header of a Toolwright journal');
  if (typeof header.version === 'number' && header.version > VERSION) {
    throw new UsageError(
      `The journal ${path} has format version ${header.version}, and this release knows versions up to ${VERSION}. ` +
        'Upgrade Toolwright.',
    );
  }
  const { version, device, file, tokens } = header;
  const hasTokens = Array.isArray(tokens) && tokens.every((token) => /^[0-9a-f]{32}$/.test(String(token)));
  if (version !== VERSION || typeof device !== 'string' || typeof file !== 'string' || !hasTokens) {
    throw damaged(1, 'a field of the header is missing or malformed');
  }

  const chain = new LineChain();
  chain.advance(first);
  const contents: Contents = { header: header as unknown as Header, unreported: new Map(), isTorn: false };
  for (const [index, line] of lines.entries()) {
    const [, checksum, json] = RECORD.exec(line) ?? [];
    if (json !== undefined && chain.advance(json) === checksum) {
      const record: JournalRecord = JSON.parse(json);
      if (record.forget) contents.unreported.delete(record.id);
      else contents.unreported.set(record.id, record);
    } else if (index === lines.length - 1 && TORN_RECORD.test(line)) {
      // Nothing acts on a record before it is whole and synced, so one without its line end was never acted on.
      contents.isTorn = line !== '';
    } else {
      throw damaged(index + 2, json === undefined ? 'this is not a record' : 'the checksum does not match');
    }
  }
  return contents;
}
