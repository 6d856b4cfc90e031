// The tools that every contender serves. No two share a schema, so nothing can be compiled once and reused.

export const nameOf = (index) => `tool_${index}`;
export const indexesBelow = (size) => Array.from({ length: size }, (_, index) => index);
export const propertiesOf = (index) => Object.keys(argumentsOf(index));
export const answerOf = (index) => `${index}: orders 5`;

export function argumentsOf(index) {
  return {
    [`query${index}`]: 'orders',
    [`limit${index}`]: 5,
    mode: `exact${index}`,
    tags: ['open', 'paid'],
    ratio: 0.5,
    verbose: true,
  };
}

const descriptionOf = (index) => `Searches collection ${index} and says what it found.`;
const bodyOf = (index) => `return \`${index}: \${input.query${index}} \${input.limit${index}}\`;`;

const fieldsOf = (index) => `id: '${nameOf(index)}',
  description: '${descriptionOf(index)}',
  enabled: true,
  readOnly: true,
  destructive: false,
  idempotent: true,
  openWorld: false,
  permission: [],`;

const zodShape = (index) => `{
  query${index}: z.string().min(1).describe('What to look for.'),
  limit${index}: z.number().int().min(1).max(${100 + index}).describe('The most results.'),
  mode: z.enum(['exact${index}', 'prefix', 'fuzzy']).describe('How to match.'),
  tags: z.array(z.string()).optional().describe('Tags to filter by.'),
  ratio: z.number().optional().describe('The lowest score.'),
  verbose: z.boolean().optional().describe('Whether to explain.'),
}`;

export function toolwrightSource(index, maximum = 100 + index) {
  return `import { defineTool } from 'toolwright';

interface Input {
  /** What to look for. @minLength 1 */
  query${index}: string;
  /** The most results. @integer @minimum 1 @maximum ${maximum} */
  limit${index}: number;
  /** How to match. */
  mode: 'exact${index}' | 'prefix' | 'fuzzy';
  /** Tags to filter by. */
  tags?: string[];
  /** The lowest score. */
  ratio?: number;
  /** Whether to explain. */
  verbose?: boolean;
}

export default defineTool({
  ${fieldsOf(index)}
  async execute(input: Input): Promise<string> {
    ${bodyOf(index)}
  },
});
`;
}

export function toolwrightZodSource(index) {
  return `import { defineTool } from 'toolwright';
import { z } from 'zod';

export default defineTool({
  ${fieldsOf(index)}
  inputSchema: z.object(${zodShape(index)}),
  async execute(input): Promise<string> {
    ${bodyOf(index)}
  },
});
`;
}

/** The exports are the ones that xmcp looks for. The other peers' servers read them too. */
export function zodSource(index) {
  return `import type { InferSchema, ToolMetadata } from 'xmcp';
import { z } from 'zod';

export const schema = ${zodShape(index)};

export const metadata: ToolMetadata = {
  name: '${nameOf(index)}',
  description: '${descriptionOf(index)}',
  annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
};

export default async function execute(input: InferSchema<typeof schema>): Promise<string> {
  ${bodyOf(index)}
}
`;
}
