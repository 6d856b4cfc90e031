import { normalize } from 'node:path';
import { type Compilation, Compiler } from '../../compile.js';
import { Collector } from '../../frontends/collect.js';
import { ancestorsOf } from '../../source/paths.js';
import { concerns, FolderWatchers } from '../watch/folders.js';
import { type EditorFiles, realPathOf } from './editor-files.js';
import { Snapshot } from './snapshot.js';

// Installed packages are not watched, but an install ends by writing one of these.
const LOCK_FILE = /[\\/](package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|composer\.lock)$/;

/** One project's compiler, kept in step with the editor's text and with the disk. */
export class Project {
  readonly #compiler: Compiler;
  readonly #watchers: FolderWatchers;
  #compilation: Compilation | undefined;
  #hasRun = false;
  #changedOnDisk = new Set<string>();
  /** The real path of each file that the compiler has read. The two differ where a source holds a link. */
  readonly #realPaths = new Map<string, string>();

  constructor(
    root: string,
    private readonly onStale: () => void,
    private readonly onError: (error: unknown) => void,
  ) {
    this.#compiler = new Compiler({ root });
    this.#watchers = new FolderWatchers((path) => this.#notice(path), onError);
  }

  /** Checks again if an input has changed. There is no snapshot if the compiler itself failed. */
  async update(files: EditorFiles): Promise<Snapshot | undefined> {
    const edited = this.#takeText(files);
    const onDisk = this.#changedOnDisk;
    this.#changedOnDisk = new Set();
    const isInstall = [...onDisk].some((path) => LOCK_FILE.test(path));
    const isTouched = concerns(onDisk);
    const hasChanged =
      edited.size + onDisk.size > 0 &&
      this.#compiler.refresh((path) => isInstall || edited.has(normalize(path)) || isTouched(path));
    if (hasChanged || !this.#hasRun) await this.#check();
    return this.#compilation && new Snapshot(this.#compilation, this.#compiler.workspace, files);
  }

  /** Starts to watch what the last check has read. It is apart from `update`, so that findings need not wait for it. */
  follow(files: EditorFiles): void {
    const { workspace } = this.#compiler;
    // What changed in a folder before it was watched raised no event.
    for (const folder of this.#watchers.follow(workspace)) this.#notice(folder);
    for (const [question, path] of workspace.questions((each) => !this.#realPaths.has(each))) {
      if (question !== 'read') continue;
      const real = realPathOf(path);
      this.#realPaths.set(path, real);
      if (real !== path && files.open.has(real)) this.onStale();
    }
  }

  close(): void {
    this.#watchers.close();
  }

  #notice(path: string): void {
    this.#changedOnDisk.add(path);
    this.onStale();
  }

  /** Gives the workspace the editor's text, and returns the paths about which it may answer differently. */
  #takeText({ open }: EditorFiles): Set<string> {
    const { unsaved } = this.#compiler.workspace;
    const wanted = new Map(Array.from(open, ([path, { text }]) => [path, text]));
    for (const [path, real] of this.#realPaths) {
      const file = open.get(real);
      if (file) wanted.set(normalize(path), file.text);
    }
    const edited = new Set<string>();
    for (const path of new Set([...unsaved.keys(), ...wanted.keys()])) {
      const [before, after] = [unsaved.get(path), wanted.get(path)];
      if (before === after) continue;
      // A file that exists only in the editor brings its folders with it.
      for (const each of before === undefined || after === undefined ? ancestorsOf(path) : [path]) edited.add(each);
      if (after === undefined) unsaved.delete(path);
      else unsaved.set(path, after);
    }
    return edited;
  }

  async #check(): Promise<void> {
    this.#hasRun = true;
    try {
      this.#compilation = await this.#compiler.run('check');
    } catch (error) {
      this.#compilation = undefined;
      // A front end that was stopped halfway may remember half a result.
      this.#compiler.collector = new Collector();
      this.onError(error);
    }
  }
}
