import { gatewayOf } from '../../support/gateway.js';

/** What a build makes of a host module, for a definition that shares state with the test. */
export function hostOf(definition) {
  const { options = {}, args, authenticate } = definition;
  return { options, args, authenticates: Boolean(authenticate), load: async () => ({ default: definition }) };
}

/** Takes the options of `gatewayOf`, and gives what that gives, with `call` for plain HTTP. */
export function hosted(tools, definition, options = {}) {
  const served = gatewayOf(tools, { env: {}, ...options, registry: { ...options.registry, host: hostOf(definition) } });
  return { ...served, call: (path, body = {}, more = {}) => served.http(path, { body, ...more }) };
}
