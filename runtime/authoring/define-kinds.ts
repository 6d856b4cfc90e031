import type { PromptDefinition, ResourceDefinition } from './kinds.js';

/** Declares a resource, or a template of resources. Export the result from a file under one of the project's `sources`. */
export function defineResource<Variables = Readonly<Record<string, string>>, Result = unknown>(
  definition: ResourceDefinition<Variables, Result>,
): ResourceDefinition<Variables, Result> {
  return definition;
}

/** Declares a prompt. Export the result from a file under one of the project's `sources`. */
export function definePrompt<Input = Readonly<Record<string, string>>>(
  definition: PromptDefinition<Input>,
): PromptDefinition<Input> {
  return definition;
}
