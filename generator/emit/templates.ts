import type Handlebars from 'handlebars';
import { remember } from '../helpers.js';
import { requireWithBytecode } from '../own-cache.js';
import { readPackageFile } from '../package-files.js';
import { access, comment, json, literal } from './quoting.js';

export const handlebars = requireWithBytecode('handlebars/dist/handlebars.js') as unknown as typeof Handlebars;
const templates = new Map<string, HandlebarsTemplateDelegate>();

function template(name: string): HandlebarsTemplateDelegate {
  // HTML escaping is of no use in code: each value goes through the helper for its context.
  const compile = () => handlebars.compile(readPackageFile(`templates/${name}.hbs`), { noEscape: true });
  return remember(templates, name, compile);
}

handlebars.registerPartial({
  header: template('header'),
  loader: template('loader'),
  exportsOf: template('exports-of'),
});
handlebars.registerHelper({
  literal: (value: unknown, depth: unknown) => literal(value, typeof depth === 'number' ? depth : 0),
  json: (value: unknown) => json(value),
  relativeImport: (file: string) => literal(`./${file}`),
  access,
  comment,
  join: (names: string[]) => names.join(', '),
  union: (values: string[]) => values.map((value) => literal(value)).join(' | ') || 'never',
});

export function render(name: string, view: object): string {
  return template(name)(view);
}
