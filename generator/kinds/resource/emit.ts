import { mediaTypeOfFile } from '../../../runtime/shared/media-type.js';
import type { Config } from '../../config/config.js';
import { matcherOf } from '../../config/uri-template.js';
import type { Report } from '../../diagnostics/finding.js';
import type { Emission } from '../../emit/emit.js';
import { literal } from '../../emit/quoting.js';
import { portablePath } from '../../source/paths.js';
import { emitEntries, type OwnPart } from '../common-emit.js';
import { pageOf } from './check.js';
import type { Resource } from './resource.js';

export function emitResources(sorted: readonly Resource[], config: Config, report: Report): Promise<Emission> {
  return emitEntries('resource', sorted, config, report, (resource) => {
    const { uri, template, size, annotations } = resource;
    return {
      fields: { uri, mimeType: mediaTypeOf(resource), size, annotations },
      registryFields: { matcher: template && matcherOf(template) },
      types: { uri },
      ...providerOf(resource, config),
    };
  });
}

function providerOf(resource: Resource, config: Config): Pick<OwnPart, 'provider' | 'asset'> {
  const { provider } = resource;
  if (provider.kind === 'handler') return { provider };
  if (provider.kind === 'upstream') {
    const fields = { kind: 'upstream', upstream: provider.upstream, lists: resource.upstreamList || undefined };
    return { provider: fields };
  }
  if (provider.kind === 'page') {
    const code = `export default { read: () => ${literal(pageOf(resource))} };`;
    return {
      provider: { kind: 'handler' },
      asset: { key: 'load', type: "Provider<RegistryResource, 'handler'>['load']", code },
    };
  }
  const type = "Provider<RegistryResource, 'file'>['folder']";
  const fields = { kind: 'file', file: provider.file };
  return {
    provider: fields,
    asset: { key: 'folder', type, folder: folderUrl(portablePath(config.out, provider.folder)) },
  };
}

export function folderUrl(path: string): string {
  const url = `${path.split('/').map(encodeURIComponent).join('/')}/`;
  return url.startsWith('../') ? url : `./${url.replace(/^\//, '')}`;
}

function mediaTypeOf({ mimeType, provider }: Resource): string | undefined {
  const ending = provider.kind === 'file' ? provider.file.at(-1) : undefined;
  return mimeType ?? (typeof ending === 'string' ? mediaTypeOfFile(ending) : undefined);
}
