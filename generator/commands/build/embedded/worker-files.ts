// Stands in for resources/file.js in a Worker, whose files are part of its code.
import type { Core } from '../../../../runtime/core/core.js';
import { nameOf, tooLarge } from '../../../../runtime/features/content/resources/file-name.js';
import type { JsonObject } from '../../../../runtime/shared/json.js';
import { mediaTypeOfFile } from '../../../../runtime/shared/media-type.js';
import type { FileProvider } from '../../../../runtime/shared/registry-kinds.js';

/** What templates/targets/worker-folders.hbs gives as a provider's `folder`. It returns base64. */
type EmbeddedFolder = (name: string) => string | undefined;

export async function readFile(
  { limits }: Core,
  provider: FileProvider,
  variables: JsonObject,
): Promise<{ bytes: Buffer; mimeType?: string } | undefined> {
  const name = nameOf(provider, variables);
  const content = name && (provider.folder as unknown as EmbeddedFolder)(name);
  if (!name || content === undefined) return undefined;
  const bytes = Buffer.from(content, 'base64');
  if (bytes.length > limits.maxResponseBytes) throw tooLarge(limits.maxResponseBytes);
  return { bytes, mimeType: mediaTypeOfFile(name) };
}

/** These files never change. */
export async function statFile(): Promise<undefined> {}

export async function fileProblems(): Promise<string[]> {
  return [];
}
