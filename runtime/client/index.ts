export { GatewayError } from '../shared/errors.js';
export { createClient } from './client.js';
export type { Client, ClientOptions, Operation } from './types.js';
