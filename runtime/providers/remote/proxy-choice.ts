import { BlockList, isIP } from 'node:net';
import type { Environment } from '../../shared/variables.js';
import { Failure } from './failure.js';

/** The address of the proxy that the environment names for this URL. No message quotes it, as it may hold a password. */
export function proxyFor(env: Environment, url: URL): string | undefined {
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const written = settingOf(env, name);
  if (written === '' || isExempt(url, settingOf(env, 'NO_PROXY'))) return undefined;
  const address = written.includes('://') ? written : `http://${written}`;
  const proxy = URL.canParse(address) ? new URL(address) : undefined;
  const isUsable = proxy?.protocol === 'http:' || proxy?.protocol === 'https:';
  // A proxy on another machine would send the request, with its credentials, to that machine's own ports.
  if (proxy && isLoopback(url) && !(isUsable && isLoopback(proxy))) return undefined;
  if (!isUsable) throw new Failure('unavailable', `cannot be reached, since ${name} is not an http or https address`);
  return address;
}

function settingOf(env: Environment, name: string): string {
  return (env[name.toLowerCase()] || env[name] || '').trim();
}

function isLoopback(url: URL): boolean {
  return isExempt(url, 'localhost 127.0.0.0/8 ::1 0.0.0.0');
}

function isExempt(url: URL, list: string): boolean {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const [, name = entry, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
      return onlyPort === port && covers(name.replace(/^\*?\.|[[\]]/g, ''), host);
    });
}

function covers(name: string, host: string): boolean {
  const family = isIP(host);
  if (name === '*') return true;
  if (family === 0) return host === name || host.endsWith(`.${name}`);
  const width = family === 4 ? 32 : 128;
  const [, network = name, bits = width] = /^(.*)\/(\d+)$/.exec(name) ?? [];
  if (isIP(network) !== family || Number(bits) > width) return false;
  const type = family === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, Number(bits), type);
  return range.check(host, type);
}
