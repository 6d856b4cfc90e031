const INVISIBLE = String.raw`[[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]--[\t\n\r]]`;
const FOREIGN_LETTER = String.raw`[[\p{L}\p{M}]--\p{sc=Latin}--\p{Default_Ignorable_Code_Point}]`;
const RIGHT_TO_LEFT = String.raw`[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]`;
const UNSPACED = String.raw`[\p{sc=Thai}\p{sc=Khmer}\p{sc=Lao}\p{sc=Myanmar}]`;

/** Where a single invisible character is ordinary spelling. */
const SPELLING = [
  String.raw`\p{RGI_Emoji_Tag_Sequence}`,
  String.raw`(?<=\p{Emoji})[\uFE0E\uFE0F]`,
  String.raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})`,
  String.raw`(?<=[\p{sc=Han}\p{sc=Mongolian}])\p{Variation_Selector}`,
  String.raw`(?<=${FOREIGN_LETTER})[\u200C\u200D]`,
  String.raw`(?<=${UNSPACED})\u200B`,
  String.raw`(?<=${RIGHT_TO_LEFT}[^\p{L}]{0,2})[\u200E\u200F\u061C]|[\u200E\u200F\u061C](?=[^\p{L}]{0,2}${RIGHT_TO_LEFT})`,
].join('|');

let scanner: RegExp | undefined;

/** The characters of `text` that a reader cannot see, by their offsets. */
export function findInvisible(text: string): Map<number, string> {
  const found = new Map<number, string>();
  if (!/[^\t\n\r -~]/.test(text)) return found;
  scanner ??= new RegExp(`${SPELLING}|(${INVISIBLE})`, 'gv');
  for (const match of text.matchAll(scanner)) if (match[1]) found.set(match.index, match[1]);
  return found;
}

export function codePointName(character: string): string {
  return `U+${(character.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** One line that cannot move a terminal's cursor, reorder itself or hide anything. Tabs stay. */
export function makeVisible(text: string): string {
  const invisible = findInvisible(text);
  return text.replace(/[^\t -~]/gu, (character, offset: number) =>
    invisible.has(offset) || /[\n\r\p{Bidi_Control}]/u.test(character) ? `<${codePointName(character)}>` : character,
  );
}
