import { isObject, type Json, type JsonObject } from '../../../../runtime/shared/json.js';
import type { Report } from '../../../diagnostics/finding.js';
import { didYouMean } from '../../../diagnostics/suggest.js';
import { oneOf, quoted } from '../../../diagnostics/wording.js';
import { asText } from '../../../helpers.js';
import { placeOf, type Span } from '../../../model/places.js';
import { readDataFile } from '../../../source/data-file.js';
import type { Workspace } from '../../../source/workspace.js';

/** A file in `language/` only translates the one of the same name. */
export const PROMPT_FILE = /(?<![\\/]language[\\/][\w-]+)[\\/]mcp_server\.mcp_prompt_config\.([^\\/]+)\.yml$/;

const ROLES = ['user', 'assistant'];
const CONTENT_TYPES = ['text', 'image', 'audio', 'resource'];

export function checkPromptConfig(file: string, workspace: Workspace, report: Report): void {
  const values = readDataFile(workspace, file, report)?.[0]?.value;
  if (!isObject(values) || values.status === false || values.status === 0) return;
  const spanOf = (owner: JsonObject, key: string): Span => placeOf(owner, key)?.value ?? { file, start: 0, end: 0 };
  const needOneOf = (owner: JsonObject, key: string, allowed: readonly string[]): void => {
    if (allowed.includes(owner[key] as string)) return;
    const message = `\`${key}\` must be ${oneOf(allowed.map(quoted))}.`;
    report({
      code: 'definition-invalid',
      message,
      hint: didYouMean(asText(owner[key]), allowed),
      span: spanOf(owner, key),
    });
  };
  checkId(asText(values.id ?? ''), PROMPT_FILE.exec(file)?.[1] ?? '', spanOf(values, 'id'), report);
  // `no` and `off` are text in YAML 1.2, and PHP takes text for TRUE.
  const slip = typeof values.status === 'string' ? 'status' : ['enabled', 'disabled'].find((key) => key in values);
  if (slip) {
    const message = `This \`${slip}\` does not decide whether the prompt is served.`;
    report({
      code: 'definition-invalid',
      message,
      hint: 'Write `status: true` or `status: false`.',
      span: spanOf(values, slip),
    });
  }
  const names: string[] = [];
  for (const argument of itemsOf(values.arguments)) {
    const name = argument.machine_name;
    const span = spanOf(argument, name === undefined ? (Object.keys(argument)[0] ?? '') : 'machine_name');
    const refuse = (message: string): void => report({ code: 'prompt-argument-invalid', message, span });
    if (typeof name !== 'string') refuse('This argument has no `machine_name`.');
    else if (names.includes(name)) refuse(`The argument ${quoted(name)} is listed twice.`);
    else names.push(name);
  }
  for (const message of itemsOf(values.messages)) {
    needOneOf(message, 'role', ROLES);
    for (const item of itemsOf(message.content)) {
      needOneOf(item, 'type', CONTENT_TYPES);
      // An attached document may well be about Twig, so only the prompt's own words are looked at.
      const words = item.type === 'text' ? asText(item.text) : '';
      const used = Array.from(words.matchAll(/\{\{\s*(\w+)\s*\}\}/g), ([, name = '']) => name);
      for (const name of new Set(used.filter((each) => !names.includes(each)))) {
        const text = `The prompt has no argument ${quoted(name)}, so the site leaves its placeholder in the text.`;
        const hint = didYouMean(name, names) ?? 'Add it to `arguments`.';
        report({ code: 'prompt-argument-invalid', message: text, hint, span: spanOf(item, 'text') });
      }
    }
  }
}

function checkId(id: string, named: string, span: Span, report: Report): void {
  if (!/^[a-z0-9_]+$/.test(id)) {
    const message = `The prompt's id ${quoted(id)} must consist of \`a-z\`, \`0-9\` and \`_\`.`;
    report({ code: 'name-invalid', message, hint: "Change it here and in the file's name.", span });
  } else if (id !== named) {
    const message = `The prompt's id ${quoted(id)} differs from the ${quoted(named)} in its file's name.`;
    report({ code: 'name-invalid', message, hint: 'Make the two the same.', span });
  }
}

/** Drupal writes a sequence as a list or as a map. */
export function itemsOf(sequence: Json | undefined): JsonObject[] {
  return (isObject(sequence) || Array.isArray(sequence) ? Object.values(sequence) : []).filter(isObject);
}
