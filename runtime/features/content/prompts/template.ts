// Runs templates that the compiler has compiled. Only the small runtime of Handlebars is needed for that.
import runtime from 'handlebars/runtime.js';
import type { PromptMessage } from '../../../authoring/kinds.js';
import type { TemplateProvider } from '../../../shared/registry-kinds.js';

// The package declares no types for its runtime alone.
const handlebars = runtime as unknown as { template(compiled: object): (input: object) => string };

export function rendererOf(parts: Awaited<ReturnType<TemplateProvider['load']>>): (input: object) => PromptMessage[] {
  const messages = parts.map(({ role, template }) => ({ role, fill: handlebars.template(template) }));
  return (input) => messages.map(({ role, fill }) => ({ role, content: fill(input) }));
}
