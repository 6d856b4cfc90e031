/** Whether a path matches a glob: `*` stands for any text within one segment, `**` for any number of segments. */
export function matchesGlob(glob: string, path: string): boolean {
  return matchesSequence(glob.split('/'), path.split('/'), '**', matchesSegment);
}

function matchesSegment(pattern: string, segment: string): boolean {
  return pattern === segment || matchesSequence(pattern, segment, '*', Object.is);
}

// Only the latest wildcard is ever retried, so no glob can take exponential time, as a regular expression could.
function matchesSequence(
  pattern: ArrayLike<string>,
  subject: ArrayLike<string>,
  wildcard: string,
  matches: (part: string, item: string) => boolean,
): boolean {
  let partIndex = 0;
  let itemIndex = 0;
  let retryPart = -1;
  let retryItem = 0;
  while (itemIndex < subject.length) {
    const part = pattern[partIndex];
    if (part === wildcard) {
      retryPart = ++partIndex;
      retryItem = itemIndex;
    } else if (part !== undefined && matches(part, subject[itemIndex] as string)) {
      partIndex++;
      itemIndex++;
    } else if (retryPart >= 0) {
      partIndex = retryPart;
      itemIndex = ++retryItem;
    } else {
      return false;
    }
  }
  while (pattern[partIndex] === wildcard) partIndex++;
  return partIndex === pattern.length;
}
