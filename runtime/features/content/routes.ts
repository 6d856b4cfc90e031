// Resources and prompts over plain HTTP.
import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { type HttpBody, type HttpRequest, parseBody, queryValue } from '../../core/http.js';
import { notFound } from '../../shared/errors.js';
import { checkArguments } from '../../validation/index.js';
import { validateFlatInput } from '../../validation/validate.js';
import { objectOf } from '../tools/control-tools.js';
import { callOnce, type Origin, refuse } from './calls.js';
import { completionOf } from './completion.js';
import { findResource } from './resources/find.js';
import { listResources } from './resources/list.js';
import { contentsOf } from './resources/read.js';

interface Asked {
  readonly core: Core;
  readonly view: View;
  readonly request: HttpRequest;
  readonly path: string;
  readonly body: HttpBody;
}

const READ_INPUT = objectOf({ uri: { type: 'string' } }, 'uri');

const originOf = ({ signal, round }: HttpRequest): Origin => ({ via: 'http', signal, ...round });

export const ROUTES = {
  async read({ core, view, request, path, body }: Asked): Promise<object> {
    const origin = originOf(request);
    const given = parseBody(body);
    if (path !== '')
      return contentsOf(await callOnce(core, view, { kind: 'resource', path }, { ...origin, arguments: given }));
    const uri = validateFlatInput(READ_INPUT, checkArguments(given, core.limits.maxArgumentDepth)).uri as string;
    const found = await findResource(view, uri, 'readable');
    if (!found) return refuse(core, view, uri, origin, notFound(uri));
    return contentsOf(await callOnce(core, view, found.entry, { ...origin, uri, arguments: found.variables }));
  },
  async get({ core, view, request, path, body }: Asked): Promise<unknown> {
    const asked = { ...originOf(request), arguments: parseBody(body) };
    return (await callOnce(core, view, { kind: 'prompt', path }, asked)).structuredContent;
  },
  complete({ core, view, request, path, body }: Asked): Promise<object> {
    const kind = view.catalog.byPath.get(path)?.kind === 'prompt' ? 'prompt' : 'resource';
    return completionOf(core, view, { kind, path }, parseBody(body), originOf(request));
  },
  list: ({ core, view, request }: Asked): Promise<object> =>
    listResources(core, view, queryValue(request, 'cursor'), originOf(request)),
};
