import type { Kind } from '../../model/definition.js';

/** Each names a template in templates/new/. */
export interface Scaffold {
  readonly typescript: string;
  /** Absent if Drupal has no plugin of this kind. */
  readonly drupal?: string;
}

/** What `new` can write. A row and its templates are all that another kind needs. */
export const SCAFFOLDS = {
  tool: { typescript: 'tool', drupal: 'drupal-tool' },
  resource: { typescript: 'resource' },
  prompt: { typescript: 'prompt' },
} satisfies Partial<Record<Kind, Scaffold>>;

export type ScaffoldKind = keyof typeof SCAFFOLDS;
