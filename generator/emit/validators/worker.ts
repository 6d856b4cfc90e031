import { type MessagePort, parentPort } from 'node:worker_threads';
import { remember } from '../../helpers.js';
import { compileValidators, type ValidatorRequest, type ValidatorResult } from './index.js';

const port = parentPort as MessagePort;
const compiled = new Map<string, ValidatorResult>();

function resultOf(request: ValidatorRequest): ValidatorResult {
  return remember(compiled, JSON.stringify(request), () => compileValidators(request));
}

// A single request is one that is foreseen. A list is the real question, and the last message.
port.on('message', (message: ValidatorRequest | ValidatorRequest[]) => {
  if (!Array.isArray(message)) return void resultOf(message);
  port.postMessage(message.map(resultOf));
  port.unref();
});
