// The least that `node:http` can do: no keys, no validation, no protocol checks, and a list serialised beforehand.
import { readFileSync } from 'node:fs';
import { listen } from './listen.js';

const list = readFileSync('list.json');

listen((request, response) => {
  let text = '';
  request.on('data', (chunk) => {
    text += chunk;
  });
  request.on('end', () => {
    const { id, method, params } = JSON.parse(text);
    response.setHeader('content-type', 'application/json');
    if (method === 'tools/list') return response.end(list);
    const [query, limit] = Object.values(params.arguments);
    const content = [{ type: 'text', text: `${params.name.slice('tool_'.length)}: ${query} ${limit}` }];
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: { content } }));
  });
});
