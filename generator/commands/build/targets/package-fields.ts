// What a package or a desktop bundle says about itself. It all comes from the project's own package.json.
import { join } from 'node:path';
import { isObject, type JsonObject } from '../../../../runtime/shared/json.js';
import type { Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { locate, type Span } from '../../../model/places.js';
import { readDataFile } from '../../../source/data-file.js';
import type { Project } from './target.js';

interface Rule {
  readonly pattern: RegExp;
  readonly expected: string;
  readonly example: string;
}

const RULES = {
  name: {
    pattern: /^(?=.{1,214}$)(@[a-z\d][a-z\d._-]*\/)?[a-z\d][a-z\d._-]*$/,
    expected: 'a package name in lower case',
    example: '@acme/tools',
  },
  version: {
    pattern: /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[\da-z.-]+)?(\+[\da-z.-]+)?$/i,
    expected: 'a semantic version',
    example: '1.0.0',
  },
  description: { pattern: /\S/, expected: 'some text', example: 'Looks up orders.' },
  author: { pattern: /^\s*[^\s<(]/, expected: 'a name', example: 'Acme' },
  mcpName: {
    pattern: /^(?=.{3,200}$)[a-z\d.-]+\/[\w.-]+$/i,
    expected: 'a namespace, a slash and a name',
    example: 'io.github.acme/tools',
  },
} satisfies Record<string, Rule>;

export class PackageFields {
  readonly written: JsonObject;
  readonly #start: Span | undefined;

  constructor(
    { config, workspace }: Project,
    private readonly report: Report,
  ) {
    const file = join(config.root, 'package.json');
    const [document] = (workspace.kindOf(file) && readDataFile(workspace, file, report)) || [];
    this.written = isObject(document?.value) ? document.value : {};
    this.#start = document && { ...document.span, end: document.span.start + 1 };
  }

  spanOf(key: string): Span | undefined {
    return locate(this.written, [key])?.value ?? this.#start;
  }

  /** Empty, once it has been reported, if the field is missing or wrong. */
  required(key: keyof typeof RULES): string {
    const { pattern, expected, example } = RULES[key];
    const written = this.written[key];
    const value = key === 'author' && isObject(written) ? written.name : written;
    if (typeof value === 'string' && pattern.test(value)) return value;
    this.report({
      code: 'package-field-invalid',
      message:
        written === undefined
          ? `This target needs ${quoted(key)} in package.json.`
          : `${quoted(key)} in package.json must be ${expected}.`,
      hint: `Write it like "${key}": "${example}".`,
      span: this.spanOf(key),
    });
    return '';
  }

  text(key: string): string | undefined {
    const value = this.written[key];
    return typeof value === 'string' && value.trim() !== '' ? value : undefined;
  }

  homepage(): string | undefined {
    const url = this.text('homepage');
    return url && /^https?:\/\//.test(url) && URL.canParse(url) ? new URL(url).href : undefined;
  }

  /** Where `repository`, in any of npm's spellings, is on GitHub. */
  github(): { owner: string; url: string } | undefined {
    const { repository } = this.written;
    const url = isObject(repository) ? repository.url : repository;
    const [, owner, name] =
      /^(?:github:|.*[/@]github\.com[:/])?([a-z\d-]+)\/([\w.-]+?)(?:\.git)?\/?(?:#.*)?$/i.exec(String(url)) ?? [];
    return owner ? { owner, url: `https://github.com/${owner}/${name}` } : undefined;
  }
}

export function withoutScope(name: string): string {
  return name.replace(/^@.*\//, '');
}
