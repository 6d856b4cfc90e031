// The features' MCP methods, with what every one of them gets on every transport.

import { isObject } from '../shared/json.js';
import type { Registry } from '../shared/registry.js';
import type { Feature } from './feature.js';
import { type McpCapability, type McpMethod, RpcError } from './mcp.js';

const REQUEST_ID = 'toolwright/requestId';

export async function capabilitiesOf(features: readonly Feature[], registry: Registry): Promise<McpCapability[]> {
  const capabilities = (await Promise.all(features.map((feature) => feature.mcp?.(registry) ?? []))).flat();
  return capabilities.map((capability) => {
    const methods = Object.entries(capability.methods).map(([name, method]) => [
      name,
      withRequestId(features.reduce((inner, feature) => wrappedBy(feature, name, inner), method)),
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

/** A failure always carries the id, since MCP clients hide HTTP headers. A success does where there is no header. */
function withRequestId(method: McpMethod): McpMethod {
  const { failed } = method;
  return {
    ...method,
    failed: failed && ((error, view) => ({ ...failed(error, view), _meta: { [REQUEST_ID]: view.request.id } })),
    answer(view, request) {
      const { id: requestId, transport } = view.request;
      return method.answer(view, request).then(
        (result: { isError?: boolean; _meta?: object }) =>
          result.isError || transport !== 'http'
            ? { ...result, _meta: { ...result._meta, [REQUEST_ID]: requestId } }
            : result,
        (error) => {
          if (!(error instanceof RpcError)) throw error;
          const { code, message, data = {} } = error;
          // The newer SDK knows a missing resource by `data` that holds its URI and nothing else.
          throw isObject(data) && data.uri === undefined ? new RpcError(code, message, { ...data, requestId }) : error;
        },
      );
    },
  };
}
