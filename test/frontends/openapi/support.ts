import { compileFiles } from '../../support/compile.js';

export const json = (schema) => ({ content: { 'application/json': { schema } } });
export const posting = (operationId, schema, more) => ({
  post: { operationId, requestBody: { required: true, ...json(schema) }, ...more },
});
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const text = { type: 'string' };

/** The files of a project with one document. An object is completed as OpenAPI 3.0, and text is saved as YAML. */
export function apiFiles(document, source = {}, config = {}) {
  const isYaml = typeof document === 'string';
  const path = isYaml ? 'api/main.yaml' : 'api/main.json';
  const whole =
    isYaml || document.swagger
      ? document
      : { openapi: '3.0.3', servers: [{ url: 'https://api.example/v1' }], ...document };
  const sources = [{ path, reads: 'openapi', include: ['**'], permission: [], ...source }];
  return {
    [path]: isYaml ? document : JSON.stringify(whole, null, 2),
    'toolwright.config.json': JSON.stringify({ sources, ...config }, null, 2),
  };
}

export const compileApi = (...parts) => compileFiles(apiFiles(...parts));

/** Each finding as its code and the text that it points at. */
export const found = ({ problems }) => problems().map(({ code, at }) => `${code} ${at}`);
