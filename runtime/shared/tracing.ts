/** W3C trace context, or whatever the deployer's propagator writes in its place. */
export type TraceContext = Readonly<Record<string, string>>;

/** Every copy of `@opentelemetry/api` in a process, bundled or not, finds the SDK here. */
const API = Symbol.for('opentelemetry.js.api.1');

export const isTracing = (): boolean => (globalThis as { [API]?: { trace?: object } })[API]?.trace !== undefined;
