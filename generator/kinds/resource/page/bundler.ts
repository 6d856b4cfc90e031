// Runs esbuild on the scripts and styles of an App's page. Every file is read through the workspace.
import { dirname, extname, join, resolve } from 'node:path';
import {
  type BuildFailure,
  type BuildOptions,
  type BuildResult,
  build,
  type Loader,
  type Message,
  type Plugin,
} from 'esbuild';
import { lookup } from 'mrmime';
import type { Finding, Report } from '../../../diagnostics/finding.js';
import { MAX_PAGE_BYTES } from '../../../model/limits.js';
import type { Span } from '../../../model/places.js';
import { ancestorsOf, isInside } from '../../../source/paths.js';
import { encodingFault } from '../../../source/read-source.js';
import type { Workspace } from '../../../source/workspace.js';

/** A file, or a part of the page's own text. */
export type Piece = string | Pick<Span, 'start' | 'end'>;

export interface Bundle {
  readonly script: string;
  readonly style: string;
}

const CODE = /\.([cm]?[jt]sx?|json|css|txt)$/;
const INLINE = 'toolwright-page';

export class PageBundler {
  /** Every path that it has asked the workspace about. */
  readonly inputs: Set<string> = new Set();

  constructor(
    private readonly page: string,
    private readonly root: string,
    private readonly workspace: Workspace,
    private readonly report: Report,
  ) {}

  isFile(path: string): boolean {
    return this.workspace.kindOf(this.#noted(path)) === 'file';
  }

  /** Empty once it has been reported as not UTF-8. A package's files are not the author's to save again. */
  text(file: string): string | undefined {
    const text = this.workspace.read(this.#noted(file));
    const fault = text && !/[\\/]node_modules[\\/]/.test(file) && encodingFault(file, text, () => this.#bytes(file));
    if (!fault) return text;
    this.report(fault);
    return '';
  }

  dataUrl(file: string): string {
    return `data:${lookup(file) ?? 'application/octet-stream'};base64,${this.#bytes(file).toString('base64')}`;
  }

  /** All of a page's modules become one, so that a module which two of them import runs once. */
  modules(pieces: readonly Piece[], external: string[]): Promise<Bundle> {
    const contents = pieces.map((piece) => `import ${JSON.stringify(specifierOf(piece, 'js'))};`).join('\n');
    return this.#run({ stdin: { contents, resolveDir: dirname(this.page) }, format: 'esm', external }).then(bundleOf);
  }

  /** A script with no `import` or `export` is not wrapped, so that its names stay global. */
  async script(file: string): Promise<Bundle> {
    // Given as a file, it would count as a module in any package of that `type`.
    const loader = /\.[cm]?ts$/.test(file) ? 'ts' : /\.[jt]sx$/.test(file) ? 'tsx' : 'js';
    const alone = await this.#run({
      stdin: { contents: this.text(file) ?? '', sourcefile: file, loader },
      bundle: false,
      metafile: true,
    });
    const isModule = Object.values(alone?.metafile?.inputs ?? {}).some(({ format }) => format === 'esm');
    return bundleOf(isModule ? await this.#run({ entryPoints: [file], format: 'iife' }) : alone);
  }

  async style(piece: Piece): Promise<string> {
    return bundleOf(await this.#run({ entryPoints: [{ in: specifierOf(piece, 'css'), out: 'page' }] })).style;
  }

  /** Whatever is cut off here makes the page too large anyway, and might not fit in a string. */
  #bytes(file: string): Buffer {
    return this.workspace.readBytes(this.#noted(file))?.subarray(0, MAX_PAGE_BYTES) ?? Buffer.alloc(0);
  }

  #noted(path: string): string {
    this.inputs.add(path);
    return path;
  }

  async #run(options: BuildOptions): Promise<BuildResult | undefined> {
    // esbuild reads these by itself.
    for (const folder of ancestorsOf(dirname(this.page)).filter((each) => isInside(this.root, each))) {
      this.workspace.read(this.#noted(join(folder, 'tsconfig.json')));
    }
    try {
      return await build({
        absWorkingDir: this.root,
        outdir: 'page',
        bundle: true,
        target: 'es2022',
        // This also leaves out the comments that would name the build machine's paths.
        minify: true,
        write: false,
        logLevel: 'silent',
        plugins: [this.#plugin()],
        ...options,
      });
    } catch (error) {
      const { errors } = error as Partial<BuildFailure>;
      if (!errors) throw error;
      for (const message of errors) this.report(this.#toFinding(message));
      return undefined;
    }
  }

  #plugin(): Plugin {
    return {
      name: INLINE,
      setup: (bundler) => {
        bundler.onResolve({ filter: new RegExp(`^${INLINE}:`) }, ({ path }) => ({ path, namespace: INLINE }));
        bundler.onLoad({ filter: /^/, namespace: INLINE }, ({ path }) => {
          const [, start, end, loader] = path.split(':');
          const contents = this.text(this.page)?.slice(Number(start), Number(end));
          return { contents, loader: loader as Loader, resolveDir: dirname(this.page) };
        });
        // A new file in that folder may change what the name stands for.
        bundler.onResolve({ filter: /^/ }, ({ path, resolveDir, kind }) => {
          if (path.startsWith('.') || (/^(url-token|import-rule)$/.test(kind) && !/^(\w+:|\/\/|#)/.test(path))) {
            this.workspace.list(this.#noted(dirname(resolve(resolveDir, path))));
          }
          return undefined;
        });
        bundler.onLoad({ filter: /^/, namespace: 'file' }, ({ path }) => {
          if (CODE.test(path)) return { contents: this.text(path), loader: 'default' };
          const isMedia = /^(image|font|audio|video)\/|^application\/wasm/.test(lookup(extname(path)) ?? '');
          return isMedia ? { contents: this.#bytes(path), loader: 'dataurl' } : undefined;
        });
      },
    };
  }

  #toFinding({ text, location }: Message): Finding {
    const name = location?.file ?? '<stdin>';
    const pieceStart = name.startsWith(INLINE) ? Number(name.split(':').at(-3)) : 0;
    const file = name === '<stdin>' || name.startsWith(INLINE) ? this.page : resolve(this.root, name);
    const lines = (this.text(file) ?? '').slice(pieceStart).split(/(?<=\n|\r(?!\n))/, (location?.line ?? 1) - 1);
    // esbuild counts bytes.
    const lengthOf = (bytes: number): number => Buffer.from(location?.lineText ?? '').toString('utf8', 0, bytes).length;
    const lineStart = pieceStart + lines.join('').length;
    const { column = 0, length = 0 } = location ?? {};
    const span = { file, start: lineStart + lengthOf(column), end: lineStart + lengthOf(column + length) };
    const message = `The App's page cannot be bundled. ${text.replaceAll(`${this.root}/`, '')}.`;
    return /^(Could not resolve|No matching export)/.test(text)
      ? { code: 'reference-missing', message, hint: 'Correct the name, or install the package.', span }
      : {
          code: 'syntax-error',
          message,
          hint: 'A page can use JavaScript, TypeScript, JSX, CSS, JSON, images and fonts.',
          span,
        };
  }
}

function specifierOf(piece: Piece, loader: Loader): string {
  return typeof piece === 'string' ? piece : [INLINE, piece.start, piece.end, loader].join(':');
}

function bundleOf(result: BuildResult | undefined): Bundle {
  const textOf = (ending: string): string =>
    result?.outputFiles?.find(({ path }) => path.endsWith(ending))?.text.trimEnd() ?? '';
  // After `<!--`, an HTML parser takes `<script` to open a nested element. The escape means the same anywhere in code.
  const script = textOf('.js').replace(/<(s)(?=cript)/gi, (_, letter) => (letter === 's' ? '<\\u0073' : '<\\u0053'));
  return { script, style: textOf('.css') };
}
