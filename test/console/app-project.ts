import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { LEAN } from '../support/compile.js';
import { createProject, repository } from '../support/project.js';

const BASICS = 'enabled: true, permission: []';

/** A project with one App, which is written with the official SDK. Its page offers that SDK's `App` to tests as `app`. */
export function createAppProject() {
  const project = createProject({
    ...LEAN,
    'tools/counter.ts': `
      import { defineResource, defineTool } from 'toolwright';

      let count = 0;
      export const view = defineResource({
        id: 'counter/view', uri: 'ui://acme/counter', file: '../app/counter.html', description: 'The counter’s page.', ${BASICS},
      });
      export const show = defineTool({
        id: 'counter/show', label: 'Show the counter', description: 'Shows the counter.', ${BASICS}, readOnly: true, destructive: false, ui: 'counter/view',
        execute: ({ start }: { start: number }) => ({ count: (count = start) }),
      });
      export const add = defineTool({
        id: 'counter/add', description: 'Adds one.', ${BASICS}, destructive: false, _meta: { ui: { visibility: ['app'] } },
        execute: () => ({ count: ++count }),
      });
      export const reset = defineTool({
        id: 'counter/reset', description: 'Sets it to zero.', ${BASICS}, destructive: true,
        execute: () => ({ count: (count = 0) }),
      });
      export const peek = defineTool({
        id: 'counter/peek', description: 'Reads it.', ${BASICS}, readOnly: true, destructive: false, _meta: { ui: { visibility: ['model'] } },
        execute: () => ({ count }),
      });`,
    'app/counter.html': `<!doctype html>
      <html lang="en"><title>Counter</title><link rel="stylesheet" href="counter.css">
      <p>From <span id="start"></span> to <output></output></p>
      <button id="add">Add one</button> <button id="reset">Reset</button>
      <script type="module" src="./counter.ts"></script>`,
    'app/counter.css':
      ':root { color-scheme: light dark } body { margin: 0; padding: 1rem; font-family: system-ui } output { font-size: 32px }',
    'app/counter.ts': `
      import { App } from '@modelcontextprotocol/ext-apps';

      const app = new App({ name: 'counter', version: '1.0.0' });
      const write = (selector: string, text: unknown) => { document.querySelector(selector).textContent = String(text); };
      const show = (result) => write('output', result.structuredContent.count);
      app.ontoolinput = (input) => write('#start', input.arguments.start);
      app.ontoolresult = show;
      for (const name of ['add', 'reset']) {
        document.getElementById(name).onclick = () =>
          app.callServerTool({ name: 'counter__' + name, arguments: {} }).then(show, (error) => write('output', error.message));
      }
      Object.assign(window, { app });
      app.connect();`,
  });
  const scope = 'node_modules/@modelcontextprotocol';
  symlinkSync(join(repository, scope), join(project.root, scope));
  return project;
}
