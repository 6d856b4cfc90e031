import { isObject, type JsonObject } from '../../runtime/shared/json.js';
import type { HttpProvider, UpstreamProvider } from '../../runtime/shared/registry.js';
import type { Span } from './places.js';

/** Which syntax a definition was written in, so that a fix can be shown in the same one. */
export type Form = 'defineTool' | 'class' | 'manifest' | 'drupal' | 'drupal-bridge';

/** An export of the user's that runs a tool. */
export interface HandlerReference {
  readonly kind: 'handler';
  /** Absolute. */
  readonly file: string;
  readonly exportName: string;
  readonly shape: 'object' | 'class' | 'function';
  readonly checksAccess: boolean;
}

/** What a front end found, before names, defaults, derivatives and schemas are worked out. */
export interface Definition {
  readonly form: Form;
  /** A short span that stands for the whole definition, for problems with no better place. */
  readonly span: Span;
  /**
   * `id`, `label`, `description`, `enabled`, `configuration`, `inputSchema`, `outputSchema`, the four hints,
   * `permission`, `derivatives`, `device`, `delivery`, `wireName` and `timeoutMs`, as written and with their places.
   */
  readonly fields: JsonObject;
  /** Fields that the front end has already reported on, so that their absence is not reported a second time. */
  readonly reported: ReadonlySet<string>;
  /**
   * Schemas that came from the handler's own types or Zod schemas, which it therefore cannot disagree with:
   * `inputSchema`, `outputSchema`, or for a derivative's own, `<derivative>/inputSchema`.
   */
  readonly derivedSchemas?: ReadonlySet<string>;
  /** Absent where the front end has reported that it is missing. An upstream's `remoteName` defaults to the id. */
  readonly provider?:
    | HandlerReference
    | HttpProvider
    | (Omit<UpstreamProvider, 'remoteName'> & { remoteName?: string });
  /** Where the upstream's name or the URL was written. */
  readonly providerSpan?: Span;
  readonly mount?: string;
}

/** A definition that gives no tool is left out unchecked, so that a broken one can be switched off. */
export function isDisabled({ enabled, derivatives }: JsonObject): boolean {
  const overrides = isObject(derivatives) ? Object.values(derivatives) : [];
  return enabled === false && !overrides.some((fields) => isObject(fields) && fields.enabled === true);
}
