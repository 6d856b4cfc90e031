import { build } from 'esbuild';
import { listen } from '../support/gateway.js';
import { repository } from '../support/project.js';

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

/** Gives the origin of a page that has `showApp`. */
export async function serveOfficialHost() {
  const { outputFiles } = await build({
    stdin: { contents: HOST, resolveDir: repository },
    bundle: true,
    format: 'esm',
    write: false,
  });
  // The frame inherits this policy. As with a host's default one, the App can load nothing from elsewhere.
  const policy =
    "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'unsafe-inline'; connect-src 127.0.0.1:*";
  return listen(({ url }, response) => {
    if (url === '/host.js') return response.setHeader('content-type', 'text/javascript').end(outputFiles[0].text);
    response.writeHead(200, { 'content-type': 'text/html', 'content-security-policy': policy });
    response.end('<!doctype html><body><script type="module" src="/host.js"></script>');
  });
}
