import type { Format } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';

const url = fullFormats.url as RegExp;

// The library's pattern can split what precedes an `@` in many ways, which takes cubic time. This one has one way.
const quickUrl = new RegExp(url.source.replace('\\S+(?::\\S*)?@', '\\S+@'), url.flags);

/** The formats that validators check. Each takes linear time. */
export const formats: Readonly<Record<string, Format>> = {
  ...fullFormats,
  // Without white space, a path cannot fail, so the text after each `@` is read only once.
  url: (text: string) => !/\s/.test(text) && quickUrl.test(text),
};
