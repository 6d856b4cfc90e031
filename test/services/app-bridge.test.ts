import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { createAppProject } from '../console/app-project.js';
import { launchChromium, shows } from '../console/browser.js';
import { listen } from '../support/gateway.js';
import { repository, startNode, temporaryDirectory } from '../support/project.js';

/** A host made of the official parts alone: the MCP client, and the bridge that passes an App's calls to it. */
const HOST = `
  import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
  import { AppBridge, getToolUiResourceUri, PostMessageTransport, RESOURCE_MIME_TYPE } from '@modelcontextprotocol/ext-apps/app-bridge';

  window.showApp = async (url, era) => {
    const info = { name: 'host', version: '1.0.0' };
    const capabilities = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [RESOURCE_MIME_TYPE] } } };
    const client = new Client(info, { capabilities, ...(era > '2026' && { versionNegotiation: { mode: { pin: era } } }) });
    await client.connect(new StreamableHTTPClientTransport(new URL(url)));
    const tool = (await client.listTools()).tools.find(({ name }) => name === 'counter__show');
    const { contents: [page] } = await client.readResource({ uri: getToolUiResourceUri(tool) });
    const call = { name: tool.name, arguments: { start: 7 } };
    const result = await client.callTool(call);

    const frame = document.createElement('iframe');
    frame.sandbox = 'allow-scripts';
    document.body.append(frame);
    const bridge = new AppBridge(client, info, { serverTools: {} });
    const initialised = new Promise((resolve) => { bridge.oninitialized = resolve; });
    await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
    frame.srcdoc = page.text;
    await initialised;
    await bridge.sendToolInput({ arguments: call.arguments });
    await bridge.sendToolResult(result);
    return { isApp: page.mimeType === RESOURCE_MIME_TYPE, app: bridge.getAppVersion().name, era: client.getNegotiatedProtocolVersion() };
  };`;

const project = createAppProject();
const [browser, built, { outputFiles }] = await Promise.all([
  launchChromium(),
  project.run(['build', '--no-typecheck']),
  build({ stdin: { contents: HOST, resolveDir: repository }, bundle: true, format: 'esm', write: false }),
]);
expect(built.code, built.stdout + built.stderr).toBe(0);

// The frame inherits this policy. As with a host's default one, the App can load nothing from elsewhere.
const policy =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'unsafe-inline'; connect-src 127.0.0.1:*";
const host = await listen(({ url }, response) => {
  if (url === '/host.js') return response.setHeader('content-type', 'text/javascript').end(outputFiles[0].text);
  response.writeHead(200, { 'content-type': 'text/html', 'content-security-policy': policy });
  response.end('<!doctype html><body><script type="module" src="/host.js"></script>');
});

// Away from the project, where only what is in the bundle can be found.
const cwd = temporaryDirectory();
cpSync(join(project.root, 'dist'), cwd, { recursive: true });
const url = await startNode(['server.mjs', 'serve', '--no-auth', '--port', '0', '--allow-origin', host], {
  cwd,
}).listening();

test.each(['2025-11-25', '2026-07-28'])('a bundled App runs against the official host bridge, in %s', async (era) => {
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await page.goto(host);
  expect(await page.evaluate((given) => window.showApp(...given), [url, era])).toEqual({
    isApp: true,
    app: 'counter',
    era,
  });
  const app = page.frameLocator('iframe');
  await shows(app.locator('p'), 'From 7 to 7');
  await app.getByText('Add one').click();
  await shows(app.locator('p'), 'From 7 to 8');
  expect(await app.locator('output').evaluate((output) => getComputedStyle(output).fontSize)).toBe('32px');
  expect(errors).toEqual([]);
  await page.close();
});
