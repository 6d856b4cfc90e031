/** One code's entry. It feeds the printed diagnostic, `toolwright explain` and docs/diagnostics.md. */
export interface CatalogueEntry {
  readonly severity: 'error' | 'warning';
  /** An error that `rules` cannot lower, because no correct registry could be emitted. */
  readonly fixed?: boolean;
  /** Whether some of its findings carry a fix, and whether `--fix` makes any of those. */
  readonly fixable?: 'safe' | 'unsafe';
  /** What is wrong, as one sentence. */
  readonly summary: string;
  /** What would happen if it shipped. */
  readonly consequence: string;
  /** The general fix; a finding may carry a more exact one. */
  readonly fix: string;
  readonly example?: { readonly language: string; readonly wrong: string; readonly right: string };
  /** For a portability rule, who it affects and how that is known. */
  readonly evidence?: string;
}

export type Catalogue = Readonly<Record<string, CatalogueEntry>>;
