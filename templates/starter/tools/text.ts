export function countWords({ text }: { text: string }): { words: number } {
  return { words: text.match(/\S+/g)?.length ?? 0 };
}
