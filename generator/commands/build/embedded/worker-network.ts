// Stands in for remote/proxy.js and remote/stdio-link.js in a Worker, which has no proxies and no processes.

export function fetchVia(_env: unknown, url: URL, init: RequestInit): Promise<Response> {
  return fetch(url, { ...init, redirect: 'manual' });
}

export class StdioLink {
  constructor() {
    throw new Error('A Worker cannot start a process.');
  }
}
