import { parentPort, workerData } from 'node:worker_threads';
import { compileValidators } from './validators.js';

parentPort?.postMessage(workerData.map(compileValidators));
