// The esbuild plugin that makes a bundle use what is shipped beside it.
import { basename, dirname, posix } from 'node:path';
import type { Plugin } from 'esbuild';
import type { Program } from '../plan.js';
import { MODULE_FILE } from '../suspects.js';
import { manifestOf } from './package-tree.js';
import type { Place } from './places.js';
import type { Reference } from './references.js';
import type { Shipment } from './shipment.js';
import type { Module, Survey } from './survey.js';

/** Declared above the bundle. `__toolwrightMoved` takes a path whose end is known only at run time to its shipped folder. */
const HELPERS = `
import { pathToFileURL as __toolwrightFileUrl } from 'node:url';
var __toolwrightSame = (value) => value;
var __toolwrightUrl = (name) => new URL(name, import.meta.url);
var __toolwrightLoad = (name) => __toolwrightRequire(import.meta.url)(__toolwrightPath(__toolwrightUrl(name)));
function __toolwrightMoved(place, from, to) {
  const isPath = !String(place).startsWith('file:');
  const { href } = isPath ? __toolwrightFileUrl(place) : new URL(place);
  const [source, target] = [from, to].map((name) => __toolwrightUrl(name).href);
  if (href.startsWith(target) || !href.startsWith(source)) return place;
  const moved = new URL(target + href.slice(source.length));
  return isPath ? __toolwrightPath(moved) : typeof place === 'string' ? moved.href : moved;
}`;

const literal = JSON.stringify;
const urlText = (path: string): string => literal(encodeURI(path).replace(/[?#]/g, encodeURIComponent));

export function rewriting(program: Program, survey: Survey, shipment: Shipment): Plugin {
  const fromBundle = (name: string): string =>
    `./${posix.relative(posix.dirname(program.file), name)}${name.endsWith('/') ? '/' : ''}`;
  const load = (name: string): string => `module.exports = __toolwrightLoad(${urlText(fromBundle(name))});`;

  /** Stands in for a module of a shipped package, which then loads when a handler first needs it. */
  const standIn = (file: string, name: string): string => {
    const input = survey.inputs.get(file);
    const isEsm = input?.isEsm || (/\.m?js$/.test(file) && isInEsmPackage(file, survey));
    if (!isEsm) return load(name);
    // `require` cannot load a module that awaits at its top level.
    if (input?.isAsync || program.kind === 'script') {
      const eager = literal(`toolwright-eager:${name}`);
      return `import * as all from ${eager}; export * from ${eager}; export default all.default;`;
    }
    const lazy = literal(`toolwright-lazy:${name}`);
    return `export * from ${lazy}; export default require(${lazy}).default;`;
  };

  return {
    name: 'toolwright-shipped',
    setup(bundler) {
      const options = bundler.initialOptions;
      options.banner = { js: options.banner?.js + HELPERS };
      const nameIn = (path: string): string => path.slice(path.indexOf(':') + 1);
      bundler.onResolve({ filter: /^toolwright-eager:/ }, ({ path }) => ({
        path: JSON.parse(urlText(fromBundle(nameIn(path)))),
        external: true,
      }));
      // The ending tells esbuild that it is CommonJS, whatever it loads.
      bundler.onResolve({ filter: /^toolwright-lazy:/ }, ({ path }) => ({
        path: `${nameIn(path)}.cjs`,
        namespace: 'shipped',
      }));
      bundler.onLoad({ filter: /./, namespace: 'shipped' }, ({ path }) => ({
        contents: load(path.replace(/\.cjs$/, '')),
      }));
      bundler.onResolve({ filter: /^toolwright-require:/ }, ({ path, importer }) => ({
        // Numbered, since two modules may mean different files by one specifier.
        path: `${[...survey.modules.keys()].indexOf(importer)}:${nameIn(path)}.js`,
        namespace: 'require',
        pluginData: dirname(importer),
      }));
      bundler.onLoad({ filter: /./, namespace: 'require' }, ({ path, pluginData }) => ({
        contents: `export default () => require(${literal(nameIn(path).replace(/\.js$/, ''))});`,
        resolveDir: pluginData,
      }));
      bundler.onLoad({ filter: /\.node$/, namespace: 'file' }, ({ path }) => {
        const name = survey.packageOf(path) ? shipment.tree.nameOf(path) : shipment.addAddon(path);
        return name ? { contents: load(name) } : undefined;
      });
      bundler.onLoad({ filter: MODULE_FILE, namespace: 'file' }, ({ path }) => {
        const name = shipment.tree.nameOf(path);
        if (name && !/\.[cm]?tsx?$/.test(path)) return { contents: standIn(path, name) };
        const module = survey.modules.get(path);
        return module && { contents: rewrite(path, module), loader: 'default' };
      });
    },
  };

  /** No line is added or removed, so the source map still gives the right ones. */
  function rewrite(file: string, { text, references, isEsm }: Module): string {
    const imports: string[] = [];
    const replacementOf = (reference: Reference, written: string): string | undefined => {
      const redirect = shipment.redirects.get(reference);
      if (redirect?.kind === 'shipped') {
        const name = fromBundle(redirect.name());
        if (!redirect.under) return placeText(name, redirect.form);
        return `__toolwrightMoved(${written}, ${urlText(redirect.under)}, ${urlText(name)})`;
      }
      if (!redirect) return withOwnName(reference, file, program);
      if (reference.kind === 'import' || !isEsm) return `${reference.kind}(${literal(redirect.specifier)})`;
      // The module may have taken the name `require` for itself.
      const loader = `__toolwrightRequire${imports.length}`;
      imports.push(`import ${loader} from ${literal(`toolwright-require:${redirect.specifier}`)};`);
      return `${loader}()`;
    };
    let done = 0;
    let result = '';
    for (const reference of references) {
      const written = text.slice(reference.start, reference.end);
      const replacement = replacementOf(reference, written);
      if (replacement === undefined) continue;
      const lost = written.split('\n').length - replacement.split('\n').length;
      const key = reference.key ? `${reference.key}: ` : '';
      // In a call, since a bare parenthesis could join the statement before it.
      const kept = lost > 0 ? `__toolwrightSame(${replacement}${'\n'.repeat(lost)})` : replacement;
      result += text.slice(done, reference.start) + key + kept;
      done = reference.end;
    }
    return `${result}${text.slice(done)}\n${imports.join('')}`;
  }
}

/** A module must not take the bundle's name for its own, or its "am I the main script" test would pass. */
function withOwnName(reference: Reference, file: string, program: Program): string | undefined {
  const isMain = file === program.module;
  if (reference.kind === 'guard') return isMain ? reference.main : reference.imported;
  const name = `./${basename(file) === basename(program.file) ? 'bundled-' : ''}${basename(file)}`;
  if (isMain) return undefined;
  if (reference.kind === 'place' && reference.place.path === file) return placeText(name, reference.place.form);
  if (reference.kind !== 'meta') return undefined;
  const [url, filename] = [placeText(name, 'href'), placeText(name, 'path')];
  return `__toolwrightSame({ ...import.meta, url: ${url}, filename: ${filename}, main: false })`;
}

function placeText(path: string, form: Place['form']): string {
  const url = `__toolwrightUrl(${urlText(path)})`;
  return form === 'url' ? url : form === 'href' ? `${url}.href` : `__toolwrightPath(${url})`;
}

function isInEsmPackage(file: string, survey: Survey): boolean {
  if (file.endsWith('.mjs')) return true;
  for (let folder = dirname(file); survey.packageOf(folder); folder = dirname(folder)) {
    const manifest = manifestOf(folder);
    if (Object.keys(manifest).length > 0) return manifest.type === 'module';
  }
  return false;
}
