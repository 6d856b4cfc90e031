import { dirname, resolve } from 'node:path';
import { type UriTemplate, variablesOf } from '../../config/uri-template.js';
import { didYouMean, nearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { fieldSpan } from '../../model/entry.js';
import { APP_TYPE, type FileSource, type ResourceVariant } from './resource.js';

/** The folder is what comes before the first variable, and no read leaves it. Undefined once `file` has been refused. */
export function lowerFile(
  variant: ResourceVariant,
  written: string,
  template: UriTemplate | undefined,
  mimeType?: string,
): FileSource | undefined {
  const refuse = (message: string, hint: string): undefined =>
    void variant.report({ code: 'definition-invalid', message, hint, span: fieldSpan(variant, 'file') });
  const path = written.replaceAll('\\', '/');
  if (/^(\/|[a-z]:)/i.test(path)) {
    return refuse(
      `${quoted(written)} is an absolute path.`,
      'Give it relative to this file, so that it can be shipped with the server.',
    );
  }
  if (/\}.*\/\./s.test(path)) {
    return refuse(
      '`file` has `..` or a hidden name after a variable.',
      'Put the variables after the folder that they choose from.',
    );
  }
  // Text and the names of variables, by turns.
  const pieces = path.split(/\{\+?([^{}]*)\}/);
  const used = pieces.filter((_, index) => index % 2 === 1);
  if (template) checkVariables(variant, template, used);
  const [start = ''] = pieces;
  const cut = start.lastIndexOf('/') + 1;
  const pathVariable = template && variablesOf(template).find(({ isPath }) => isPath)?.name;
  const parts = pieces
    .with(0, start.slice(cut))
    .map((text, index) => (index % 2 === 0 ? text : { variable: text, isPath: text === pathVariable || undefined }));
  const isPage = mimeType === APP_TYPE && variant.values.uri?.startsWith('ui://') && used.length === 0;
  return {
    kind: isPage ? 'page' : 'file',
    folder: resolve(dirname(variant.definition.span.file), start.slice(0, cut)),
    file: parts.filter((part) => part !== ''),
  };
}

function checkVariables(variant: ResourceVariant, template: UriTemplate, used: readonly string[]): void {
  const refuse = (message: string, hint: string): void =>
    variant.report({ code: 'uri-variable-mismatch', message, hint, span: fieldSpan(variant, 'file') });
  const all = [...variablesOf(template).map(({ name }) => name), ...template.query];
  const unused = new Set(all.filter((name) => !used.includes(name)));
  for (const name of used) {
    if (template.query.includes(name)) {
      refuse(`The file's name needs ${quoted(name)}, but a URI may leave its query out.`, "Move it to the URI's path.");
    } else if (!all.includes(name)) {
      refuse(
        `The URI has no variable ${quoted(name)}.`,
        didYouMean(name, all) ?? `Add ${quoted(`{${name}}`)} to the URI.`,
      );
      unused.delete(nearest(name, unused) ?? '');
    }
  }
  for (const name of unused) {
    const hint = `Put ${quoted(`{${name}}`)} in \`file\`, or remove it from the URI.`;
    refuse(`The URI has the variable ${quoted(name)}, which \`file\` does not use.`, hint);
  }
}
