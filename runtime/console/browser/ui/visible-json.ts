/**
 * JSON with its invisible characters escaped, since they can disguise what is confirmed or pasted, and a terminal may act
 * on them. The joiners stay, because emoji and some scripts are written with them.
 */
export function visibleJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /(?!\n|\p{Join_Control})[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}
