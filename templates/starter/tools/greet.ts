import { defineTool } from 'toolwright';

// The tool's schemas come from these types and their doc comments.
interface Input {
  /** Who to greet. @minLength 1 */
  name: string;
}

export default defineTool({
  id: 'greet',
  description: 'Greets somebody by name.',
  enabled: true,
  readOnly: true,
  destructive: false,
  openWorld: false,
  // What a caller's key must hold. An empty list means nothing, on purpose.
  permission: [],
  execute({ name }: Input): { greeting: string } {
    return { greeting: `Hello, ${name}!` };
  },
});
