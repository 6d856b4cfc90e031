export type { Limits } from './call/limits.js';
export type { GatewayOptions } from './core/options.js';
export { createGateway, type Gateway } from './gateway.js';
export type { Action, Identity, Scope } from './identity/caller.js';
export { runDevice } from './operations/device/index.js';
export type { DeviceOptions } from './operations/device/options.js';
export { type ErrorBody, type ErrorCode, GatewayError } from './shared/errors.js';
export type { Log, LogEntry } from './shared/log.js';
export type {
  DeviceCommand,
  DeviceRegistry,
  Handler,
  Registry,
  RegistryTool,
  ValidatorsLoader,
} from './shared/registry.js';
export type { PromptHandler, RegistryPrompt, RegistryResource, ResourceHandler } from './shared/registry-kinds.js';
export { openStore } from './store/index.js';
export type { Store } from './store/store.js';
