/** What `import` did, then what only `import --check` finds, then what both say. */
export const STATUSES = [
  'created',
  'updated',
  'edited',
  'defined',
  'deleted',
  'added',
  'changed',
  'removed',
  'disabled',
  'skipped',
  'unchanged',
] as const;

/** One line of the report, and one entry of `--json`. */
export interface Outcome {
  /** Its name on the upstream or, for a resource, its URI. */
  readonly name: string;
  readonly status: (typeof STATUSES)[number];
  /** Its path in the project. */
  readonly path?: string;
  /** Relative to the project. */
  readonly file?: string;
  /** Where the upstream differs from the project, such as `description` or `inputSchema.properties.city`. */
  readonly changes?: readonly string[];
  readonly note?: string;
}

export const COMPARED = [
  'label',
  'description',
  'hints',
  'inputSchema',
  'outputSchema',
  'mimeType',
  'arguments',
  'icons',
  '_meta',
] as const;

export type Compared = (typeof COMPARED)[number];

export function isDrift({ status }: Outcome): boolean {
  return status === 'added' || status === 'changed' || status === 'removed';
}
