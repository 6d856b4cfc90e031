import type { RegistryArgument } from '../../runtime/shared/registry-kinds.js';
import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import type { Asset, Emission } from '../emit/emit.js';
import { loaderView, unwrapsDefault } from '../emit/handlers.js';
import { allocateNames, type Names } from '../emit/identifiers.js';
import { json, literal, present, propertyKey } from '../emit/quoting.js';
import { render } from '../emit/templates.js';
import { remember } from '../helpers.js';
import { type HandlerReference, METHODS } from '../model/definition.js';
import { fieldSpan } from '../model/entry.js';
import { portablePath } from '../source/paths.js';
import type { CommonEntry } from './common-entry.js';

/** What a kind says about one of its entries. */
export interface OwnPart {
  /** Its own fields in the registry and the catalog. */
  readonly fields?: object;
  readonly registryFields?: object;
  /** Its members in types.ts, which are literal types. */
  readonly types?: object;
  /** The provider, without the member that `asset` fills. */
  readonly provider: HandlerReference | { readonly kind: string; readonly upstream?: string };
  readonly asset?: Pick<Asset, 'type'> & { readonly key: string } & (
      | { readonly code: string }
      | { readonly folder: string }
    );
}

const TYPES = { resource: 'Resource', prompt: 'Prompt' } as const;

const compiled = new WeakMap<CommonEntry, Promise<string | undefined>>();

export async function emitEntries<Own extends CommonEntry>(
  kind: keyof typeof TYPES,
  sorted: readonly Own[],
  config: Config,
  report: Report,
  partOf: (entry: Own) => OwnPart,
): Promise<Emission> {
  const items = allocateNames(sorted).map((names, index) => {
    const entry = sorted[index] as Own;
    const part = partOf(entry);
    return { ...names, ...part, entry, handler: 'exportName' in part.provider ? part.provider : undefined };
  });
  const files: [string, string][] = [];
  const assets: Asset[] = [];
  for (const { entry, identifier, validatorFile, assetFile, asset } of items) {
    const validator = await remember(compiled, entry, () => renderValidator(entry, report));
    if (validator) files.push([validatorFile, validator]);
    else compiled.delete(entry);
    if (asset && 'code' in asset) files.push([assetFile, render('asset', { ...asset, path: entry.path })]);
    if (asset) assets.push({ ...asset, identifier, file: assetFile });
  }
  const handlers = items.flatMap(({ handler }) => handler ?? []);
  const views = items.map((item) => renderEntry(item, kind, config));
  return {
    view: { [`${kind}s`]: views },
    runtimeTypes: [`Registry${TYPES[kind]}`, ...(handlers.length > 0 ? [`${TYPES[kind]}Handler`] : [])],
    unwrapsDefault: handlers.some((handler) => unwrapsDefault(handler, config)),
    validators: items.filter(({ entry }) => entry.inputSchema),
    assets,
    files,
  };
}

type Item = Names & OwnPart & { readonly entry: CommonEntry; readonly handler?: HandlerReference };

function renderEntry(item: Item, kind: keyof typeof TYPES, config: Config): object {
  const { entry, identifier, provider, handler, asset } = item;
  const { path, wireName, title, description, icons, _meta, permissions, timeoutMs, inputSchema } = entry;
  const source = portablePath(config.root, entry.definition.span.file);
  const shared = { path, wireName, title, description, ...item.fields, icons, _meta, permissions };
  const signature = { arguments: entry.arguments, inputSchema };
  // Any other schema came from the handler's own types.
  const given = entry.schemaOrigin === 'written' ? `<${argumentsType(entry.arguments, true)}>` : '';
  const code = render('registry-entry', {
    source,
    identifier,
    type: `Registry${TYPES[kind]}`,
    fields: present({ ...shared, ...item.registryFields, timeoutMs, ...signature }),
    provider: present(handler ? handlerFields(handler, entry) : provider),
    loader: handler && loaderView(handler, `${TYPES[kind]}Handler${given}`, METHODS[kind], config.out, config),
    assetKey: asset?.key,
    hasValidators: inputSchema !== undefined,
  });
  const upstream = 'upstream' in provider ? provider.upstream : undefined;
  return {
    identifier,
    path,
    code: code.trimEnd(),
    types: item.types,
    input: argumentsType(entry.arguments),
    catalogEntry: json({ ...shared, ...signature, provider: { kind: provider.kind, upstream }, source }, 2),
  };
}

function handlerFields({ checksAccess, lists, completes = [] }: HandlerReference, entry: CommonEntry): object {
  return {
    kind: 'handler',
    checksAccess: checksAccess || undefined,
    lists: lists && true,
    completes: completes.length > 0 ? completes.map(({ name }) => name) : undefined,
    derivative: entry.derivative,
    configuration: Object.keys(entry.configuration).length > 0 ? entry.configuration : undefined,
  };
}

/** In a handler's view, an argument with a default is always there. */
function argumentsType(all: readonly RegistryArgument[], withDefaults = false): string {
  const members = all.map(({ name, required, choices, default: fallback }) => {
    const mark = required || (withDefaults && fallback !== undefined) ? '' : '?';
    return `${propertyKey(name)}${mark}: ${choices?.map((choice) => literal(choice)).join(' | ') || 'string'}`;
  });
  return members.length > 0 ? `{ ${members.join('; ')} }` : 'Record<string, never>';
}

async function renderValidator(entry: CommonEntry, report: Report): Promise<string | undefined> {
  if (!entry.inputSchema) return undefined;
  const { compileValidators } = await import('../emit/validators/index.js');
  const librarySchemas = entry.schemaOrigin === 'library' ? (['inputSchema'] as const) : [];
  const result = compileValidators({ input: entry.inputSchema, librarySchemas });
  if ('code' in result) return render('validator', { ...result, path: entry.path });
  const message = `No validator can be built from this ${entry.kind}'s schema: ${result.error}.`;
  return void report({ code: 'schema-invalid', message, span: fieldSpan(entry, 'inputSchema') });
}
