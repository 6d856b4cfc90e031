import { json, posting, ref, text } from './support.js';

const list = { type: 'array', items: text };
const id = { name: 'id', in: 'path', required: true, schema: text };
const HOSTILE = "*/ '); process.exit(3); //`${OTHER}`";

/** An API with one of each kind of request. */
export const document = {
  servers: [{ url: '/{version}', variables: { version: { default: 'v2' } } }],
  components: {
    securitySchemes: { key: { type: 'apiKey', in: 'query', name: 'api_key' } },
    schemas: {
      Pet: {
        type: 'object',
        required: ['id', 'name'],
        properties: { id: { type: 'integer', readOnly: true }, name: text, size: { type: 'integer', default: 1 } },
      },
    },
  },
  paths: {
    '/pets': {
      get: {
        operationId: 'pets/list',
        parameters: [
          { name: '$top', in: 'query', schema: { type: 'integer' } },
          { name: 'filter[a]', in: 'query', schema: text },
          { name: 'tags', in: 'query', explode: false, schema: list },
          { name: 'where', in: 'query', ...json({ type: 'object' }) },
          { name: 'version', in: 'query', required: true, schema: { type: 'string', enum: ['2026'] } },
          { name: 'X-Trace', in: 'header', schema: list },
          { name: 'theme', in: 'cookie', schema: text },
          ...['api_key', 'tenant'].map((name) => ({ name, in: 'query', schema: text })),
          ...['x-token', 'Authorization', 'Host', 'Cookie'].map((name) => ({ name, in: 'header', schema: text })),
        ],
        responses: {
          200: { headers: { 'X-Next': {}, 'Set-Cookie': {} }, ...json({ type: 'array', items: ref('Pet') }) },
        },
      },
      ...posting('pets/add', ref('Pet'), { responses: { 201: json(ref('Pet')) } }),
    },
    '/pets/{id}': {
      parameters: [id],
      patch: {
        operationId: 'pets/move',
        parameters: [{ name: 'dry', in: 'query', schema: { type: 'boolean' } }],
        requestBody: json({ type: 'object', properties: { id: text } }),
      },
      delete: { operationId: 'pets/remove', requestBody: { required: true, ...json(list) } },
      put: { operationId: 'pets/draw', requestBody: { content: { 'image/png': {} } } },
      get: { operationId: 'pets/photo', responses: { 200: { content: { 'image/png': {} } } } },
      post: {
        operationId: 'pets/upload',
        requestBody: {
          content: {
            'multipart/form-data': {
              schema: { properties: { file: { type: 'string', format: 'binary' }, note: text } },
              encoding: { file: { contentType: 'text/csv, text/plain' } },
            },
          },
        },
      },
    },
    '/${OTHER}/a b?fixed=${OTHER}': {
      get: {
        operationId: HOSTILE,
        description: HOSTILE,
        parameters: [{ name: '${UNSET}', in: 'query', description: HOSTILE, schema: text }],
        responses: { 200: { content: { 'text/${OTHER}': { schema: text } } } },
      },
    },
  },
};
