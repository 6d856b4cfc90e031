import { parentPort } from 'node:worker_threads';
import { compileValidators, type ValidatorRequest } from './validators.js';

parentPort?.once('message', (requests: ValidatorRequest[]) => parentPort?.postMessage(requests.map(compileValidators)));
