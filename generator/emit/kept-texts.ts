import { digest } from '../source/workspace.js';

/** Rendered text, by a digest of all that it was rendered from. `used` is what the next build starts with. */
export class KeptTexts {
  readonly used: Map<string, unknown> = new Map();

  constructor(private readonly earlier: ReadonlyMap<string, unknown> = new Map()) {}

  /** `inputs` must be JSON. */
  slotFor<Texts>(inputs: unknown): { readonly kept: Texts | undefined; keep(texts: Texts): void } {
    const key = digest(JSON.stringify(inputs));
    const kept = this.earlier.get(key) as Texts | undefined;
    if (kept) this.used.set(key, kept);
    return { kept, keep: (texts) => void this.used.set(key, texts) };
  }
}
