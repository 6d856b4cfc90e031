import { shorten } from '../../runtime/shared/errors.js';
import type { Icon } from '../../runtime/shared/registry.js';
import { quoted } from '../diagnostics/wording.js';
import { fieldSpan } from '../model/entry.js';
import { locate } from '../model/places.js';
import type { Variant } from './variant.js';

export function isIconAddress(src: string): boolean {
  return /^(?:https?|data):/i.test(src) && URL.canParse(src);
}

export function lowerIcons(variant: Variant<{ icons?: readonly Icon[] }>): readonly Icon[] | undefined {
  const { icons } = variant.values;
  for (const [index, { src }] of icons?.entries() ?? []) {
    if (isIconAddress(src)) continue;
    variant.report({
      code: 'definition-invalid',
      message: `The icon ${quoted(shorten(src))} is not at an address that a client can load.`,
      hint: 'Give an `https:` URL, or the image itself as a `data:` URL.',
      span: locate(icons, [index, 'src'])?.value ?? fieldSpan(variant, 'icons'),
    });
  }
  return icons;
}
