import { messageOf } from '../../../runtime/shared/errors.js';
import type { JsonObject } from '../../../runtime/shared/json.js';
import { restartNames } from './ajv.js';
import { Checks } from './checks.js';
import { defaultOf, Facts, requiredKeys } from './facts.js';
import { writeShapes } from './shapes.js';
import { record, Source } from './source.js';

export interface ValidatorRequest {
  readonly input: JsonObject;
  readonly output?: JsonObject;
  /** The schemas that a library judges. Their JSON Schema is only what is advertised. */
  readonly librarySchemas?: readonly ('inputSchema' | 'outputSchema')[];
  /** Set where that library runs on a device, so that the gateway cannot ask it. */
  readonly isOnDevice?: boolean;
}

/** `code` is the body of a function from `support` to `Validators`. */
export type ValidatorResult = { code: string } | { error: string };

export function compileValidators(request: ValidatorRequest): ValidatorResult {
  try {
    return { code: writeValidators(request) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

export function writeValidators({ input, output, librarySchemas = [], isOnDevice }: ValidatorRequest): string {
  restartNames();
  const source = new Source();
  const write = (schema: JsonObject, field: 'inputSchema' | 'outputSchema'): [string, string | undefined] => {
    const checks = new Checks(new Facts(schema), source);
    const isLibrary = librarySchemas.includes(field);
    const check = !isLibrary ? checks.of(schema) : isOnDevice ? checkOutline(schema, checks) : '() => true';
    const job = field === 'outputSchema' ? 'prune' : isLibrary ? 'nulls' : 'prepare';
    return [check, writeShapes(schema, job, checks, source)];
  };
  const [checkInput, prepare] = write(input, 'inputSchema');
  const [checkOutput, prune] = output ? write(output, 'outputSchema') : [];
  const flags = { isComplete: true, hasLibraryInput: librarySchemas.includes('inputSchema') || undefined };
  return `${source}\n\nreturn ${record(flags, { prepare, input: checkInput, prune, output: checkOutput })};`.trimStart();
}

/** A library may coerce, trim or replace any value. All that the gateway can ask is that nothing required is missing. */
function checkOutline(schema: JsonObject, checks: Checks): string {
  const { facts } = checks;
  const parts = facts.partsOf([schema]);
  const required = requiredKeys(parts).filter((key) => defaultOf(facts.declared(parts, key)) === undefined);
  return checks.of({ type: 'object', required: [...new Set(required)] }, parts);
}
