import { randomBytes } from 'node:crypto';
import { type FileHandle, mkdir, open, realpath, rename } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, resolve } from 'node:path';
import { messageOf, UsageError } from '../../shared/errors.js';
import { MAX_EARLIER_TOKENS, type Outcome } from '../protocol.js';
import { type JournalRecord, LineChain, parseJournal } from './journal-format.js';
import { lockJournal } from './journal-lock.js';

const COMPACT_AFTER_BYTES = 1 << 20;

/** The device's memory of what it has started and not yet reported. */
export class Journal {
  /** This process's own claim token. */
  readonly token = randomBytes(16).toString('hex');
  #earlierTokens: string[] = [];
  #unreported = new Map<string, JournalRecord>();
  #file: FileHandle | undefined;
  #chain = new LineChain();
  #size = 0;
  #compactAt = 0;
  #unwritten: JournalRecord[] = [];
  /** Stays rejected after a failed write, because a sync that is tried again may succeed with the data lost. */
  #lastWrite: Promise<void> = Promise.resolve();
  #nextWrite: Promise<void> | undefined;

  private constructor(
    private readonly path: string,
    private readonly device: string,
    private readonly unlock: () => Promise<void>,
  ) {}

  static async open(location: string, device: string): Promise<Journal> {
    let journal: Journal | undefined;
    try {
      await mkdir(dirname(resolve(location)), { recursive: true });
      await (await open(location, 'a', 0o600)).close();
      const path = await realpath(location);
      journal = new Journal(path, device, await lockJournal(path));
      await journal.#load();
      await journal.#rewrite();
      return journal;
    } catch (error) {
      if (journal) await journal.#release();
      if (error instanceof UsageError) throw error;
      throw new UsageError(`Cannot open the journal ${location}: ${messageOf(error)}.`);
    }
  }

  /** The processes for which this journal is proof: what they claimed and it does not hold was never started. */
  get earlierTokens(): string[] {
    return this.#earlierTokens;
  }

  unreported(): JournalRecord[] {
    return [...this.#unreported.values()];
  }

  /** The barrier: the handler may start once this resolves, and not before. */
  recordStart(id: string): Promise<void> {
    return this.#append({ id, token: this.token });
  }

  recordOutcome(id: string, outcome: Outcome): Promise<void> {
    return this.#append({ id, token: this.token, outcome });
  }

  /** Goes out with the next write. If a crash loses it, the report is merely sent again. */
  forget(id: string): void {
    const record = this.#unreported.get(id);
    if (!record) return;
    this.#unreported.delete(id);
    this.#unwritten.push({ id, token: record.token, forget: true });
  }

  async close(): Promise<void> {
    const tidied = this.#lastWrite.then(() => this.#assertInPlace()).then(() => this.#rewrite());
    this.#lastWrite = tidied.then(() => Promise.reject(new Error('it is closed')));
    // Whatever had to be durable already is, so a failure to tidy up loses nothing.
    await this.#lastWrite.catch(() => undefined);
    await this.#release();
  }

  async #load(): Promise<void> {
    const file = await open(this.path, 'r');
    try {
      if (!(await file.stat()).isFile()) throw new Error('it is not a regular file');
      const text = new TextDecoder().decode(await file.readFile());
      if (text === '') return;
      const { header, unreported, isTorn } = parseJournal(text, this.path);
      if (header.device !== this.device) {
        throw new UsageError(
          `The journal ${this.path} belongs to the device ${header.device}. Give ${this.device} its own --journal.`,
        );
      }
      this.#unreported = unreported;
      // A copy, or a file that was cut short, may lack a start that happened.
      if (!isTorn && header.file === (await identify(file))) {
        this.#earlierTokens = header.tokens.slice(0, MAX_EARLIER_TOKENS);
      }
    } finally {
      await file.close();
    }
  }

  /** Records that arrive during one write share the next one, and its sync. */
  #append(record: JournalRecord): Promise<void> {
    this.#unreported.set(record.id, record);
    this.#unwritten.push(record);
    if (!this.#nextWrite) {
      this.#nextWrite = this.#lastWrite.then(() => {
        this.#nextWrite = undefined;
        return this.#write();
      });
      this.#lastWrite = this.#nextWrite;
    }
    return this.#nextWrite.catch((error) => {
      throw new Error(`Cannot write the journal ${this.path}: ${messageOf(error)}.`);
    });
  }

  async #write(): Promise<void> {
    const file = this.#file as FileHandle;
    if (this.#size > this.#compactAt) {
      await this.#assertInPlace();
      return this.#rewrite();
    }
    await this.#writeRecords(file, '', this.#unwritten.splice(0));
    await this.#assertInPlace();
  }

  /** Replaces the file, atomically, with one that holds only what is unreported. */
  async #rewrite(): Promise<void> {
    const temporary = `${this.path}.new`;
    const previous = this.#file;
    const file = await open(temporary, 'w', 0o600);
    this.#file = file;
    await previous?.close();
    this.#chain = new LineChain();
    this.#size = 0;
    const tokens = [this.token, ...this.#earlierTokens];
    const header = this.#chain.header({ device: this.device, file: await identify(file), tokens });
    this.#unwritten = [];
    await this.#writeRecords(file, header, this.unreported());
    await rename(temporary, this.path);
    await syncDirectory(dirname(this.path));
    this.#compactAt = this.#size * 2 + COMPACT_AFTER_BYTES;
  }

  async #writeRecords(file: FileHandle, header: string, records: readonly JournalRecord[]): Promise<void> {
    const bytes = Buffer.from(header + records.map((record) => this.#chain.record(JSON.stringify(record))).join(''));
    await file.writeFile(bytes);
    await file.datasync();
    this.#size += bytes.length;
  }

  /** The lock does not reach across hosts or containers, and nothing stops a user from deleting the file. */
  async #assertInPlace(): Promise<void> {
    if ((await this.#file?.stat())?.nlink === 0) throw new Error('it was deleted, or replaced by another process');
  }

  async #release(): Promise<void> {
    await this.#file?.close();
    await this.unlock();
  }
}

async function identify(file: FileHandle): Promise<string> {
  const { ino, birthtimeNs } = await file.stat({ bigint: true });
  return `${hostname()}:${ino}:${birthtimeNs}`;
}

async function syncDirectory(path: string): Promise<void> {
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const directory = await open(path, 'r');
  await directory.sync().finally(() => directory.close());
}
