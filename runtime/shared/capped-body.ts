/** A body as it arrives, counted after decompression. Throws `tooLarge` as soon as the limit is passed. */
export async function* cappedBody(
  { body }: Request | Response,
  maxBytes: number,
  tooLarge: (maxBytes: number) => Error,
): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.byteLength;
    if (bytes > maxBytes) throw tooLarge(maxBytes);
    yield chunk;
  }
}

export async function readCapped(...given: Parameters<typeof cappedBody>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of cappedBody(...given)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
