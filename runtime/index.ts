export { type DeviceOptions, runDevice } from './device/run-device.js';
export type { Action, Identity, Scope } from './gateway/caller.js';
export { createGateway, type Gateway } from './gateway/gateway.js';
export type { Limits } from './gateway/limits.js';
export { openStore } from './gateway/open-store.js';
export type { GatewayOptions } from './gateway/options.js';
export type { Log, LogEntry } from './log.js';
export { type ErrorBody, type ErrorCode, GatewayError } from './shared/errors.js';
export type {
  DeviceCommand,
  DeviceRegistry,
  Handler,
  Registry,
  RegistryTool,
  ValidatorsLoader,
} from './shared/registry.js';
export type { Store } from './store/store.js';
