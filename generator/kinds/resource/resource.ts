import type { UpstreamProvider } from '../../../runtime/shared/registry.js';
import type { FileProvider, RegistryResource } from '../../../runtime/shared/registry-kinds.js';
import type { UriTemplate } from '../../config/uri-template.js';
import type { HandlerReference } from '../../model/definition.js';
import type { Entry } from '../../model/entry.js';
import type { CommonEntry, CommonVariant } from '../common-entry.js';

export const APP_TYPE = 'text/html;profile=mcp-app';

export type ResourceVariant = CommonVariant<
  Partial<Pick<Resource, 'uri' | 'mimeType' | 'size' | 'annotations'>> & { file?: string; upstreamList?: boolean }
>;

export interface FileSource extends Pick<FileProvider, 'file'> {
  /** A `page` is an MCP App's HTML file, which is bundled at build time. */
  readonly kind: 'file' | 'page';
  /** Absolute. */
  readonly folder: string;
}

export interface Resource extends CommonEntry {
  readonly uri: string;
  /** Absent once the URI has been reported as invalid. */
  readonly template?: UriTemplate;
  readonly mimeType?: string;
  readonly size?: number;
  readonly annotations?: RegistryResource['annotations'];
  readonly upstreamList?: boolean;
  readonly provider: HandlerReference | FileSource | UpstreamProvider;
}

export function resourcesOf(entries: readonly Entry[]): Resource[] {
  return entries.filter((entry): entry is Resource => entry.kind === 'resource');
}

/** The URI of each MCP App by its path. Any other resource is there too, with the reason why it is none. */
export function appUris(entries: readonly Entry[]): Map<string, { uri: string } | { flaw: string }> {
  const flawOf = ({ uri, mimeType }: Resource): string | undefined => {
    if (!uri.startsWith('ui://')) return 'its URI does not start with `ui://`';
    if (uri.includes('{')) return 'its URI has variables';
    return mimeType === APP_TYPE ? undefined : 'it is not an HTML page';
  };
  return new Map(
    resourcesOf(entries).map((resource) => {
      const flaw = flawOf(resource);
      return [resource.path, flaw ? { flaw } : { uri: resource.uri }];
    }),
  );
}
