// What to paste into each client. Like a call's snippets, these name the key's variable and never hold the key.
import { clientAlias } from '../../../shared/client-alias.js';
import { AUTHORIZATION, type Destination, shellQuoted } from '../calls/snippets.js';

export interface ClientSettings {
  readonly where: string;
  readonly text: string;
}

export function clientSettings({ base, needsKey }: Destination, serverName: string): Record<string, ClientSettings> {
  const url = `${base}~mcp`;
  const name = clientAlias(serverName);
  const json = (value: object): string => JSON.stringify(value, null, 2);
  const headers = (variable: string): object | undefined =>
    needsKey ? { Authorization: `Bearer ${variable}` } : undefined;
  const command = (program: string): ClientSettings => ({
    where: 'Run this in a terminal.',
    text: `${program} mcp add --transport http ${name} ${shellQuoted(url)}${needsKey ? ` --header ${AUTHORIZATION}` : ''}`,
  });
  const prompt = { id: `${name}-key`, type: 'promptString', description: `Key for ${name}`, password: true };
  return {
    'Claude Code': command('claude'),
    'VS Code': {
      where: `Put this in .vscode/mcp.json.${needsKey ? ' VS Code asks for the key once.' : ''}`,
      text: json({
        inputs: needsKey ? [prompt] : undefined,
        servers: { [name]: { type: 'http', url, headers: headers(`\${input:${prompt.id}}`) } },
      }),
    },
    Cursor: {
      where: 'Put this in .cursor/mcp.json.',
      text: json({ mcpServers: { [name]: { url, headers: headers('${env:TOOLWRIGHT_KEY}') } } }),
    },
    Codex: {
      where: 'Add this to ~/.codex/config.toml.',
      text: `[mcp_servers.${name}]\nurl = ${JSON.stringify(url)}${needsKey ? '\nbearer_token_env_var = "TOOLWRIGHT_KEY"' : ''}`,
    },
    'Gemini CLI': command('gemini'),
    'Claude or ChatGPT': {
      where:
        'Add a custom connector with this address. Their servers must be able to reach it, and they sign in with OAuth, not with a key.',
      text: url,
    },
  };
}
