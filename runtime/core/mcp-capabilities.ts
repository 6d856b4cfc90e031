// The features' MCP methods, with what every one of them gets on every transport.

import type { Admission } from '../call/admission.js';
import { isObject } from '../shared/json.js';
import type { Registry } from '../shared/registry.js';
import type { Core } from './core.js';
import type { Feature } from './feature.js';
import { type McpCapability, type McpMethod, RpcError } from './mcp.js';

const REQUEST_ID = 'toolwright/requestId';

export async function capabilitiesOf({ features, admission }: Core, registry: Registry): Promise<McpCapability[]> {
  const capabilities = (await Promise.all(features.map((feature) => feature.mcp?.(registry) ?? []))).flat();
  return capabilities.map((capability) => {
    const methods = Object.entries(capability.methods).map(([name, method]) => [
      name,
      tiedToRequest(
        features.reduce((inner, feature) => wrappedBy(feature, name, inner), method),
        admission,
      ),
    ]);
    return { ...capability, methods: Object.fromEntries(methods) };
  });
}

function wrappedBy({ aroundMcp }: Feature, method: string, inner: McpMethod): McpMethod {
  if (!aroundMcp) return inner;
  const { answer, serialised } = inner;
  return {
    ...inner,
    answer: (view, request) => aroundMcp({ view, method, request }, () => answer(view, request)),
    serialised:
      serialised && ((view, request) => aroundMcp({ view, method, request }, () => serialised(view, request))),
  };
}

/**
 * A failure always carries the request's id, since MCP clients hide HTTP headers. A success does where there is no header.
 * A stop waits for the answer, which the router cannot see to where it is streamed.
 */
function tiedToRequest(method: McpMethod, admission: Admission): McpMethod {
  const { failed } = method;
  return {
    ...method,
    failed: failed && ((error, view) => ({ ...failed(error, view), _meta: { [REQUEST_ID]: view.request.id } })),
    answer(view, request) {
      const { id: requestId, transport, isAccepted } = view.request;
      const answering = method.answer(view, request);
      if (isAccepted) admission.enter();
      return answering.then(
        (result: { isError?: boolean; _meta?: object }) => {
          if (isAccepted) admission.leave();
          return result.isError || transport !== 'http'
            ? { ...result, _meta: { ...result._meta, [REQUEST_ID]: requestId } }
            : result;
        },
        (error) => {
          if (isAccepted) admission.leave();
          if (!(error instanceof RpcError)) throw error;
          const { code, message, data = {} } = error;
          // The newer SDK knows a missing resource by `data` that holds its URI and nothing else.
          throw isObject(data) && data.uri === undefined ? new RpcError(code, message, { ...data, requestId }) : error;
        },
      );
    },
  };
}
