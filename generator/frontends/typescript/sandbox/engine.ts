// QuickJS, compiled to WebAssembly. Code in it sees the language and the few questions of `Host`, and nothing else.
import { join, posix } from 'node:path';
import release from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { readPackageFile } from '../../../package-files.js';
import type { Failure, Host, Outcome } from './protocol.js';

export interface Libraries {
  resolve(specifier: string, from: string): string | undefined;
  read(path: string): string | undefined;
}

const PAGE_BYTES = 64 * 1024;
const MAX_MEMORY_BYTES = 256 * 1024 * 1024;
const MAX_STACK_BYTES = 400 * 1024;
// A step is a call or a turn of a loop. The engine counts them, so the verdict is the same on every machine.
const MAX_STEPS = 10_000_000;
const STEPS_PER_INTERRUPT = 10_000;
// Only for a loop whose every step is a vast piece of work, such as searching a 100 MB string.
const MAX_PROCESSOR_MICROSECONDS = 60_000_000;
const GUEST = 'toolwright:';
const GUEST_FOLDER = 'lib/generator/frontends/typescript/sandbox';

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

export async function startEngine(host: Omit<Host, 'load'>, libraries: Libraries): Promise<Engine> {
  // The engine's own memory limit does not add up its allocations in this build, so the memory itself is bounded.
  const wasmMemory = new WebAssembly.Memory({ initial: 256, maximum: MAX_MEMORY_BYTES / PAGE_BYTES });
  const variant = newVariant(release as unknown as QuickJSSyncVariant, { wasmMemory });
  return new Engine((await newQuickJSWASMModuleFromVariant(variant)).newContext(), host, libraries);
}

export class Engine {
  /** Set once a limit has been met, which leaves the state inside unsound. */
  isSpent = false;
  readonly #guest: QuickJSHandle;
  #steps = 0;
  #startedAt = 0;
  #isLoading = true;
  /** Whether Node's own stack ran out, which the code inside may have caught. */
  #isTooDeep = false;

  constructor(
    private readonly context: QuickJSContext,
    host: Omit<Host, 'load'>,
    libraries: Libraries,
  ) {
    const { runtime } = context;
    runtime.setMaxStackSize(MAX_STACK_BYTES);
    runtime.setInterruptHandler(() => this.#isPastLimit());
    runtime.setModuleLoader(
      (path) =>
        path.startsWith(GUEST)
          ? readPackageFile(join(GUEST_FOLDER, path.slice(GUEST.length)))
          : (libraries.read(path) ?? { error: new Error(`${path} cannot be found`) }),
      (from, specifier) => {
        if (from.startsWith(GUEST)) return GUEST + posix.join(from.slice(GUEST.length), '..', specifier);
        if (/^\.\.?\/.*\.m?js$/.test(specifier)) return posix.join(from, '..', specifier);
        return from === 'import' ? specifier : (libraries.resolve(specifier, from) ?? specifier);
      },
    );
    const answers: Host = { ...host, load: (path) => this.#load(path) };
    const askHost = context.newFunction('askHost', (question) => {
      try {
        const [name, ...given] = JSON.parse(context.getString(question)) as [keyof Host, ...unknown[]];
        return context.newString(JSON.stringify([Reflect.apply(answers[name], answers, given)]));
      } catch (error) {
        this.#isTooDeep ||= isStackOverflow(error);
        throw error;
      }
    });
    context.setProp(context.global, 'askHost', askHost);
    const guest = this.#import(`${GUEST}guest/main.js`);
    if (typeof guest === 'string') throw new Error(`The sandbox cannot start: ${guest}`);
    this.#guest = guest;
    this.#isLoading = false;
  }

  ask<Result>(
    name: 'evaluate' | 'toJsonSchema' | 'countRounds' | 'forgetSchemas',
    question?: unknown,
  ): Outcome<Result> {
    const { context } = this;
    this.#steps = 0;
    this.#startedAt = 0;
    let outcome: Outcome<Result> | undefined;
    try {
      const given = context.newString(JSON.stringify(question ?? null));
      const answer = context
        .getProp(this.#guest, name)
        .consume((run) => context.callFunction(run, context.undefined, given));
      if (!answer.error) outcome = JSON.parse(context.getString(answer.value));
      given.dispose();
      answer.dispose();
    } catch (error) {
      // Out of memory, the engine may trap, or give back broken text.
      this.#isTooDeep ||= isStackOverflow(error);
    }
    if (this.#isTooDeep || this.#steps > MAX_STEPS || outcome === undefined) outcome = { failure: this.#limit() };
    this.isSpent ||= outcome?.failure?.isExhausted === true;
    return outcome as Outcome<Result>;
  }

  #limit(): Failure {
    const what =
      this.#steps > MAX_STEPS
        ? 'takes more than 10 million steps'
        : this.#isTooDeep
          ? 'calls functions too deeply'
          : 'takes too much memory';
    return { at: 0, reason: `Computing this value ${what}.`, isLimit: true, isExhausted: true };
  }

  #isPastLimit(): boolean {
    if (this.#isLoading) return false;
    const now = process.cpuUsage().user;
    this.#startedAt ||= now;
    this.#steps += now - this.#startedAt > MAX_PROCESSOR_MICROSECONDS ? MAX_STEPS : STEPS_PER_INTERRUPT;
    return this.#steps > MAX_STEPS;
  }

  /** A module's exports, or the reason why it cannot be loaded. */
  #import(path: string): QuickJSHandle | string {
    const { context } = this;
    const result = context.evalCode(`export * as all from ${JSON.stringify(path)};`, 'import', { type: 'module' });
    const state = result.error
      ? ({ type: 'rejected', error: result.error } as const)
      : context.getPromiseState(result.value);
    if (state.type === 'fulfilled') return context.getProp(state.value, 'all');
    return state.type === 'rejected' ? String(context.dump(state.error)?.message) : 'it uses top-level await';
  }

  #load(path: string): string | undefined {
    const { context } = this;
    this.#isLoading = true;
    const loaded = this.#import(path);
    this.#isLoading = false;
    if (typeof loaded === 'string') return `its library cannot be loaded (${loaded})`;
    const receive = context.getProp(this.#guest, 'receiveLibrary');
    context.unwrapResult(context.callFunction(receive, context.undefined, context.newString(path), loaded));
    return undefined;
  }
}

function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message.includes('call stack');
}
