import { lazy, memoise } from '../shared/lazy.js';
import type { DeviceCommand, JsonSchema, RegistryTool, Validate, Validators } from '../shared/registry.js';
import { checkFrom, issue, NO_ISSUES } from './support/checks.js';

/** A tool in the gateway, or a command on a device. */
export type Validated = RegistryTool | DeviceCommand;

export function resultSchemaOf(tool: Validated): JsonSchema | undefined {
  return tool.resultSchema ?? ('delivery' in tool && tool.delivery === 'realtime' ? tool.outputSchema : undefined);
}

const loaderOf = memoise((tool: Validated) =>
  lazy(async (): Promise<Validators> => {
    const [module, { validatorSupport }] = await Promise.all([tool.validators?.(), import('./support/index.js')]);
    const own = module?.default(validatorSupport);
    if (own?.isComplete) return own;
    // A registry of contract 1, or one written by hand, has no code for defaults or pruning. This is the one place
    // where the runtime uses the compiler, and `build` leaves it out of dist/.
    const { compileOnDemand } = await import('../../generator/emit/validators/on-demand.js');
    const built = compileOnDemand(argumentSchemaOf(tool), resultSchemaOf(tool), validatorSupport);
    return {
      ...built,
      input: own ? explainedBy(own.input, built.input) : built.input,
      output: own?.output && explainedBy(own.output, built.output),
    };
  }),
);

export function validatorsOf(tool: Validated): Promise<Validators> {
  return loaderOf(tool)();
}

/** The delivery argument is taken out before validation, so it must not be missed. It is the last that is required. */
function argumentSchemaOf(tool: Validated): JsonSchema {
  if (!('inputSchema' in tool)) return {};
  const { inputSchema, delivery } = tool;
  const { required } = inputSchema;
  return delivery === 'mailbox' && Array.isArray(required)
    ? { ...inputSchema, required: required.slice(0, -1) }
    : inputSchema;
}

/** The registry's own validator gives the verdict, and the one that was just built knows better how to word it. */
function explainedBy(judge: Validate, explainer: Validate | undefined): Validate {
  return checkFrom((value) => {
    if (judge(value)) return NO_ISSUES;
    const issues = explainer?.(value) === false ? explainer.errors : judge.errors;
    return issues?.length ? issues : [issue('schema', {}, 'must fit the schema')];
  });
}
