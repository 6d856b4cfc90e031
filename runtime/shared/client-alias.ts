/** A server's name in a client's settings. Claude Code takes only these characters, none of which a shell reads. */
export function clientAlias(serverName: string): string {
  const alias = serverName.replace(/^@[^/]*\//, '').replace(/[^\w-]+/g, '-');
  // A leading `-` would make the name a flag.
  return alias.replace(/^-+|-+$/g, '') || 'toolwright';
}
