import { isObject } from '../../runtime/shared/json.js';
import type { UpstreamProvider } from '../../runtime/shared/registry.js';
import { changeValue, unsafe } from '../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../diagnostics/suggest.js';
import { quoted } from '../diagnostics/wording.js';
import { locate } from '../model/places.js';
import type { Variant } from './variant.js';

/** For a definition with no provider, this is a stand-in for what has been reported as missing. */
export function lowerUpstream(variant: Variant): UpstreamProvider {
  const { provider, form } = variant.definition;
  const named = provider?.kind === 'upstream' ? provider : undefined;
  const isOnlyChecked = form === 'sdk' && named?.upstream === undefined;
  if (named && !isOnlyChecked) checkUpstream(variant, named.upstream);
  return { kind: 'upstream', upstream: named?.upstream, remoteName: named?.remoteName ?? variant.values.id ?? '' };
}

function checkUpstream({ definition, config, report }: Variant, name: string | undefined): void {
  const names = config.upstreams.map((upstream) => upstream.name);
  if (name !== undefined && names.includes(name)) return;
  const sources = Array.isArray(config.written.sources) ? config.written.sources : [];
  const index = sources.findIndex((source) => isObject(source) && source.upstream === name);
  const inConfig = index < 0 ? undefined : locate(config.written, ['sources', index, 'upstream'])?.value;
  if (name === undefined) {
    // With no place of its own, it is said once for the project and not once for each plugin.
    const hint = 'To serve them, add the site under `upstreams`, and give their source `upstream: NAME`.';
    const message = 'No upstream is named for the Drupal tools.';
    // A project with no upstream at all is only having its plugins checked.
    const isAboutServing = names.length === 0 && !config.rules.has('upstream-missing');
    report({ code: 'upstream-missing', message, hint, span: inConfig, isAboutServing });
    return;
  }
  const message = `There is no upstream ${quoted(name)} in the configuration.`;
  const span = definition.providerSpan ?? inConfig ?? definition.span;
  report({
    code: 'upstream-missing',
    message,
    hint: didYouMean(name, names),
    span,
    ...unsafe(changeValue(span, name, onlyNearest(name, names))),
  });
}
