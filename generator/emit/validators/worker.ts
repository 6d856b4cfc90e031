import { parentPort } from 'node:worker_threads';
import { compileValidators, type ValidatorRequest } from './index.js';

parentPort?.once('message', (requests: ValidatorRequest[]) => parentPort?.postMessage(requests.map(compileValidators)));
