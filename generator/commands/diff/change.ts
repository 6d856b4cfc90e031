import type { Json } from '../../../runtime/shared/json.js';

/** One difference between two catalogs. */
export interface ContractChange {
  /** `undecided` could not be shown to be either, and fails as `breaking` does. */
  readonly impact: 'breaking' | 'undecided' | 'compatible';
  readonly code: string;
  /** The tool's path. */
  readonly path: string;
  /** The part of the tool, such as `wireName` or `input.filter.tags[]`; absent for the tool as a whole. */
  readonly at?: string;
  readonly message: string;
  /** `null` where there was none, or is none now. */
  readonly old: Json;
  readonly new: Json;
}

export interface ContractDiff {
  /** True if no change is breaking or undecided. */
  readonly compatible: boolean;
  /** Breaking first, then undecided, then compatible; each by path. */
  readonly changes: readonly ContractChange[];
}

export type ToolChange = Omit<ContractChange, 'path'>;

export const IMPACTS = ['breaking', 'undecided', 'compatible'] as const;

export function change(
  impact: ContractChange['impact'],
  code: string,
  at: string | undefined,
  message: string,
  before: Json | undefined,
  after: Json | undefined,
): ToolChange {
  return { impact, code, ...(at && { at }), message, old: before ?? null, new: after ?? null };
}
