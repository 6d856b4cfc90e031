import { Compiler } from '../../compile.js';
import type { ProjectOptions } from '../../config/project.js';
import { hasErrors } from '../../diagnostics/diagnostic.js';
import { findDrift, hasDrift, outputFolders } from '../../output/plan.js';
import { isInside } from '../../source/paths.js';
import { applyCompilation, type Generation } from '../generate.js';
import { concerns, FolderWatchers } from './folders.js';

// An editor's save is several events in a row.
const QUIET_MS = 10;

interface WatchOptions extends ProjectOptions {
  /** Called after each build, the first included. The next build waits for it. `follow` adds inputs of its own. */
  readonly onBuild: (generation: Generation, follow: (files: readonly string[]) => void) => void | Promise<void>;
  /** Called when a build after the first cannot be written, or `onBuild` throws. Watching goes on. */
  readonly onError: (error: unknown) => void;
}

export interface Watcher {
  close(): Promise<void>;
}

/** Generates, and then again whenever the content of an input or an output changes. Resolves after the first build. */
export async function watch(options: WatchOptions): Promise<Watcher> {
  const compiler = new Compiler(options);
  /** What `out` should hold. Absent while the sources have errors. */
  let last: { out: string; files: ReadonlyMap<string, string> } | undefined;
  let touched = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  let queue: Promise<void> = Promise.resolve();
  let isClosed = false;

  const notice = (path: string): void => {
    touched.add(path);
    clearTimeout(timer);
    timer = setTimeout(() => {
      queue = queue.then(rebuild).catch(options.onError);
    }, QUIET_MS);
  };
  const folders = new FolderWatchers(notice, options.onError);

  const followFolders = (): void => {
    // What changed in a folder before it was watched raised no event.
    for (const folder of isClosed ? [] : folders.follow(compiler.workspace, last ? outputFolders(last.out) : []))
      notice(folder);
  };
  const followFiles = (files: readonly string[]): void => {
    for (const file of files) compiler.workspace.read(file);
    followFolders();
  };

  const build = async (): Promise<void> => {
    const compilation = await compiler.run('emit');
    const { config, files } = compilation;
    last = config && !hasErrors(compilation) ? { out: config.out, files } : undefined;
    followFolders();
    const generation = applyCompilation(compilation);
    await options.onBuild(generation, followFiles);
  };

  /** Whether something else, such as git, has changed or deleted what the last build wrote. */
  const wasDisturbed = (paths: ReadonlySet<string>): boolean => {
    const { out, files } = last ?? {};
    if (!out || !files || ![...paths].some((path) => isInside(out, path) || isInside(path, out))) return false;
    return hasDrift(findDrift(out, files));
  };

  const rebuild = async (): Promise<void> => {
    const paths = touched;
    touched = new Set();
    if (isClosed) return;
    if (compiler.refresh(concerns(paths)) || wasDisturbed(paths)) await build();
    else followFolders();
  };

  const close = async (): Promise<void> => {
    isClosed = true;
    clearTimeout(timer);
    folders.close();
    await queue.catch(() => {});
  };

  queue = build();
  await queue.catch(async (error) => {
    await close();
    throw error;
  });
  return { close };
}
