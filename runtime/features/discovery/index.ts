import type { Core } from '../../core/core.js';
import type { Feature, Route } from '../../core/feature.js';
import { parseBody, queryNumber } from '../../core/http.js';
import { jsonRoute } from '../../core/json-route.js';
import { GatewayError } from '../../shared/errors.js';
import { lazy } from '../../shared/lazy.js';
import { checkArguments, loadValidation } from '../../validation/index.js';
import type { OffersControlTools } from '../tools/control-tools.js';

const load = lazy(() => import('./tree.js'));
const loadControlTools = lazy(() => import('./control-tools.js'));

/** Help, the tree and search: the ways in which a caller finds an entry. */
export function discoveryFeature(core: Core): Feature & OffersControlTools {
  return { routes: routes(core), controlTools: async () => (await loadControlTools()).controlTools(core) };
}

function routes(core: Core): Route[] {
  return [
    jsonRoute('GET', /^(?:([^~]*)\/)?~help$/, async (_request, view, path) =>
      (await load()).help(core, view, 'readable', path),
    ),
    jsonRoute('GET', /^(?:([^~]*)\/)?~tree$/, async (request, view, path) => {
      const depth = queryNumber(request, 'depth') ?? Number.POSITIVE_INFINITY;
      if (typeof depth !== 'number' || depth < 1) {
        throw new GatewayError('invalid_argument', '`depth` must be a whole number, at least 1.');
      }
      return (await load()).tree(view, 'readable', path, depth);
    }),
    jsonRoute('GET', /^~describe$/, async (_request, view) => (await load()).describe(core, view)),
    jsonRoute('POST', /^~search$/, async (_request, view, _parameter, body) => {
      if (!view.catalog.registry.search) {
        throw new GatewayError('not_found', 'Search is off. Turn it on with `search: true` in toolwright.config.yml.');
      }
      const given = checkArguments(parseBody(body), core.limits.maxArgumentDepth);
      const input = (await loadValidation()).validateFlatInput((await loadControlTools()).SEARCH_INPUT, given);
      return (await load()).search(view, 'readable', input);
    }),
  ];
}
