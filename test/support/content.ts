import Handlebars from 'handlebars';

const common = (path) => ({
  path,
  wireName: path.replaceAll('/', '__'),
  description: `The entry at ${path}.`,
  permissions: [],
  timeoutMs: 30_000,
});

const codeOf = (handler) => ({
  kind: 'handler',
  load: async () => handler,
  checksAccess: Boolean(handler.checkAccess),
  lists: Boolean(handler.list),
  completes: Object.keys(handler.complete ?? {}),
});

/** A resource made in memory. Its URI may hold `{name}`, `{+name}` and, at its end, `{?a,b}`. */
export function resourceAt(path, uri, { read = () => path, list, complete, checkAccess, ...fields } = {}) {
  const [, start, queried] = /^(.*?)(?:\{\?(.*)\})?$/.exec(uri);
  const groups = [...start.matchAll(/\{\+?(\w+)\}/g)].map(([, name]) => name);
  const query = queried?.split(',');
  const pattern = start
    .replaceAll('.', '\\.')
    .replace(/\{\+\w+\}/g, '(.+)')
    .replace(/\{\w+\}/g, '([^/?#]+)');
  return {
    ...common(path),
    uri,
    arguments: [...groups, ...(query ?? [])].map((name) => ({ name, required: groups.includes(name) })),
    ...(uri.includes('{') && { matcher: { prefix: uri.split('{')[0], pattern: `^${pattern}$`, groups, query } }),
    provider: codeOf({ read, list, complete, checkAccess }),
    ...fields,
  };
}

/** A prompt made in memory, with a handler or with a Handlebars `template`. */
export function promptAt(path, { render = () => path, template, complete, checkAccess, ...fields } = {}) {
  const compiled = template && new Function(`return ${Handlebars.precompile(template, { noEscape: true })}`)();
  return {
    ...common(path),
    arguments: [],
    provider: compiled
      ? { kind: 'template', load: async () => [{ role: 'user', template: compiled }] }
      : codeOf({ render, complete, checkAccess }),
    ...fields,
  };
}
