import { isObject, type JsonObject } from '../../runtime/shared/json.js';
import type { HttpProvider, UpstreamProvider } from '../../runtime/shared/registry.js';
import type { Fix } from './edits.js';
import { type Places, placesOf, type Span } from './places.js';

/** What an entry is. Each kind has a folder in kinds/. */
export type Kind = 'tool' | 'resource' | 'prompt';

/** The name of the function that runs an entry of each kind. */
export const METHODS = { tool: 'execute', resource: 'read', prompt: 'render' } as const satisfies Record<Kind, string>;

/** Which syntax a definition was written in, so that a fix can be shown in the same one. `defineTool` covers its siblings. */
export type Form = 'defineTool' | 'class' | 'manifest' | 'drupal' | 'drupal-bridge' | 'sdk' | 'openapi';

/** An export of the user's that runs an entry. */
export interface HandlerReference {
  readonly kind: 'handler';
  /** Absolute. */
  readonly file: string;
  readonly exportName: string;
  /** Its position, if the export is a list of definitions. */
  readonly index?: number;
  readonly style: 'object' | 'class' | 'function';
  readonly checksAccess: boolean;
  /** Where a resource has its `list` function. */
  readonly lists?: Span;
  /** The arguments of a resource or a prompt that `complete` has a function for. */
  readonly completes?: readonly { readonly name: string; readonly span: Span }[];
}

/** A manifest's `handler`, which only the TypeScript front end can look into. */
export interface HandlerRequest {
  /** The file as the manifest names it. */
  readonly path: string;
  readonly file: string;
  readonly exportName: string;
  readonly span: Span;
}

/** What a front end found, before names, defaults, derivatives and schemas are worked out. */
export interface Definition {
  readonly kind: Kind;
  readonly form: Form;
  /** A short span that stands for the whole definition, for problems with no better place. */
  readonly span: Span;
  /** As written: `id`, `description`, `enabled` and the other common ones, and those of its kind. */
  readonly fields: JsonObject;
  readonly places: Places;
  /** Fields that the front end has already reported on, so that their absence is not reported a second time. */
  readonly reported: readonly string[];
  /**
   * Schemas that came from the handler's own types or Zod schemas, which it therefore cannot disagree with:
   * `inputSchema`, `outputSchema`, or for a derivative's own, `<derivative>/inputSchema`.
   */
  readonly derivedSchemas: readonly string[];
  /** Those of `derivedSchemas` that came from types. The others are a library's, which judges them at call time. */
  readonly typedSchemas: readonly string[];
  /**
   * Absent where the front end has reported that it is missing, and where a field such as `file` or `template` gives the
   * content. An upstream's `remoteName` defaults to the id.
   */
  readonly provider?:
    | HandlerReference
    | HttpProvider
    | (Omit<UpstreamProvider, 'remoteName'> & { remoteName?: string });
  /** Where the upstream's name or the URL was written. */
  readonly providerSpan?: Span;
  /** Until the TypeScript front end has turned it into a provider. */
  readonly handlerRequest?: HandlerRequest;
  readonly mount?: string;
  /** Where it names something that is declared elsewhere, as a bridge config's `tool_id` names a plugin. */
  readonly links?: readonly { readonly from: Span; readonly to: Span }[];
  /** For a class that does not state `enabled`, the edit that does. */
  readonly enabling?: Fix;
}

type Gathered = Omit<Definition, 'places' | 'reported' | 'derivedSchemas' | 'typedSchemas'> & {
  readonly reported: Iterable<string>;
  readonly derivedSchemas?: Iterable<string>;
  readonly typedSchemas?: Iterable<string>;
};

/** What a front end gathered, as plain data. */
export function createDefinition(gathered: Gathered): Definition {
  const { fields, reported, derivedSchemas = [], typedSchemas = [] } = gathered;
  return {
    ...gathered,
    places: placesOf(fields),
    reported: [...reported],
    derivedSchemas: [...derivedSchemas],
    typedSchemas: [...typedSchemas],
  };
}

/** A definition that gives no entry is left out unchecked, so that a broken one can be switched off. */
export function isDisabled({ enabled, derivatives }: JsonObject): boolean {
  const overrides = isObject(derivatives) ? Object.values(derivatives) : [];
  return enabled === false && !overrides.some((fields) => isObject(fields) && fields.enabled === true);
}
