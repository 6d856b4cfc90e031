export type { DeviceCommand, DeviceRegistry, Handler, Registry, RegistryTool, ValidatorsLoader } from './registry.js';
