import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { temporaryDirectory } from '../../support/project.js';

export const tool = (id, body, { head = '', fields = '' } = {}) => `import { defineTool } from 'toolwright';
${head}
export default defineTool({
  id: '${id}', description: 'The tool ${id}.', enabled: true, permission: [], ${fields}
  ${body},
});
`;

export const manifest = (id, fields) => ({
  id,
  description: `The tool ${id}.`,
  defaultConfiguration: { enabled: true },
  permission: [],
  ...fields,
});

/** A copy of dist/, with no project or node_modules above it. */
export function shipped(root) {
  const copy = temporaryDirectory();
  cpSync(join(root, 'dist'), copy, { recursive: true });
  return copy;
}

/** Every file under a folder, by its relative path. */
export function snapshot(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, 'latin1')]));
}
