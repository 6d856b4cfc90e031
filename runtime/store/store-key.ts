import { UsageError } from '../shared/errors.js';

const HOW = 'Make one with `openssl rand -base64 32`.';
const BASE64_OF_32_BYTES = /^[\w+/-]{43}=?$/;

/** Keys stand between commas or on lines of their own. The messages never repeat the text. */
export function parseStoreKeys(text: string): Uint8Array[] {
  const written = text.split(/[\s,]+/).filter(Boolean);
  // A secret that failed to arrive must not leave a new store in the clear.
  if (written.length === 0) {
    throw new UsageError(
      `TOOLWRIGHT_STORE_KEY is empty. Give it a key, or unset it for a store without encryption. ${HOW}`,
    );
  }
  return written.map((key, at) => {
    if (BASE64_OF_32_BYTES.test(key)) return Buffer.from(key, 'base64');
    const subject = written.length > 1 ? `Key ${at + 1} of TOOLWRIGHT_STORE_KEY` : 'TOOLWRIGHT_STORE_KEY';
    throw new UsageError(
      `${subject} must be 32 bytes as base64, which is 44 characters, and it has ${key.length}. ${HOW}`,
    );
  });
}
