import type { Found, FrontEnd, SourceFile } from './frontend.js';
import { ManifestFrontEnd } from './manifest/index.js';

/** A file under the sources that no front end has claimed yet. */
export interface Candidate extends SourceFile {
  /** Whether it is in Drupal's core, or in a module, theme or profile. */
  readonly isInDrupal: () => boolean;
  readonly isManifest: boolean;
  readonly holds: (pattern: RegExp) => boolean;
}

export interface Row {
  claims(file: Candidate): boolean;
  /** By default, a front end is loaded only if it has claimed a file. */
  isNeeded?(files: readonly SourceFile[], found: Found): boolean;
  load(): Promise<FrontEnd>;
}

const TEST_FILE = /\.(test|spec)\.[cm]?[jt]sx?$|[\\/]__tests__[\\/]/;
export const IMPORTS_TOOLWRIGHT = /\bfrom\s*['"]toolwright['"]/;
export const NAMES_TOOLWRIGHT = /['"]toolwright['"]|\b(defineTool|ToolPluginBase)\b/;

/** The first row that claims a file gets it, and the front ends read in this order. */
export const FRONT_ENDS = {
  openapi: {
    claims: ({ source }) => source.reads === 'openapi',
    load: async () => new (await import('./openapi/index.js')).OpenApiFrontEnd(),
  },
  manifest: { claims: (file) => file.isManifest, load: async () => new ManifestFrontEnd() },
  sdk: {
    // A file that has moved to Toolwright is read as such, so that a server can move one tool at a time.
    claims: ({ path, source, holds }) =>
      source.reads === 'sdk' && /(?<!\.min)\.[cm]?[jt]sx?$/.test(path) && !holds(IMPORTS_TOOLWRIGHT),
    load: async () => ({ read: (await import('./typescript/sdk/index.js')).readServers }),
  },
  typescript: {
    claims({ path, isInDrupal, holds }) {
      if (TEST_FILE.test(path)) return false;
      // Drupal's own scripts are for browsers, and a site has thousands.
      if (/\.[cm]?tsx?$/.test(path)) return !isInDrupal() || holds(NAMES_TOOLWRIGHT);
      return /\.m?js$/.test(path) && !isInDrupal() && holds(NAMES_TOOLWRIGHT);
    },
    isNeeded: (files, { definitions, hostFile }) =>
      files.length > 0 || !!hostFile || definitions.some((each) => each.handlerRequest),
    load: async () => new (await import('./typescript/index.js')).TypeScriptFrontEnd(),
  },
  drupal: {
    claims: ({ path }) => /\.(php|yml)$/.test(path),
    isNeeded: (files) => files.some(({ path }) => /\.php$|mcp_(tool|prompt)_config\./.test(path)),
    load: async () => ({ read: (await import('./drupal/index.js')).readDrupal }),
  },
} satisfies Record<string, Row>;
