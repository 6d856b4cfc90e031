// A prompt's Handlebars template. Its arguments are strings, so it has only `{{name}}`, `{{#if}}` and `{{#unless}}`.
import { messageOf } from '../../../runtime/shared/errors.js';
import type { Finding, Report } from '../../diagnostics/finding.js';
import { didYouMean, onlyNearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { handlebars } from '../../emit/templates.js';
import type { Span } from '../../model/places.js';
import type { Workspace } from '../../source/workspace.js';
import type { MessageTemplate, Prompt } from './prompt.js';

// The library's parser and compiler recurse, and their time grows faster than the template.
const MAX_TAGS = 1000;
const BLOCKS = ['if', 'unless'];
const SYNTAX =
  'A template has `{{name}}`, `{{#if name}}`, `{{#unless name}}` and `{{else}}`. For more, use a `handler`.';
// Without these helpers, `{{log}}` is the argument of that name.
const UNUSED_HELPERS = ['each', 'with', 'log', 'lookup', 'helperMissing', 'blockHelperMissing'];

export function precompile(template: string): string {
  const knownHelpers = Object.fromEntries(UNUSED_HELPERS.map((name) => [name, false]));
  return String(handlebars.precompile(template, { noEscape: true, knownHelpers, knownHelpersOnly: true }));
}

export function checkTemplates(prompt: Prompt, report: Report, workspace: Workspace): void {
  if (prompt.provider.kind !== 'template') return;
  const isKnown = !prompt.definition.reported.includes('inputSchema');
  const names = isKnown ? prompt.arguments.map(({ name }) => name) : undefined;
  const { messages } = prompt.provider;
  const findings: Finding[] = [];
  const used = messages.flatMap((message) => {
    const check = new TemplateCheck(message, names, workspace.read(message.span.file) ?? '', (it) => findings.push(it));
    check.run();
    return check.used;
  });
  for (const finding of findings) report(finding);
  // Any other finding may be the reason that an argument seems unused.
  if (findings.length > 0 || !messages[0]) return;
  for (const name of names?.filter((each) => !used.includes(each)) ?? []) {
    report({
      code: 'prompt-argument-invalid',
      message: `The argument ${quoted(name)} is never used, so its value would not reach the model.`,
      hint: `Write ${quoted(`{{${name}}}`)}, with two braces on each side, or remove the argument.`,
      span: messages[0].span,
    });
  }
}

/** A call in parentheses nests as a block does, so it counts as a tag too. */
function tagsIn(template: string): number {
  const tags = template.match(/\{\{.*?(?=\{\{|\}\}|$)/gs) ?? [];
  return tags.reduce((sum, tag) => sum + tag.split('(').length, 0);
}

class TemplateCheck {
  readonly used: string[] = [];

  constructor(
    private readonly message: MessageTemplate,
    /** Undefined where the arguments could not be read. */
    private readonly names: readonly string[] | undefined,
    private readonly source: string,
    private readonly report: Report,
  ) {}

  run(): void {
    if (tagsIn(this.message.template) > MAX_TAGS) {
      const message = 'This template is past the limit of 1,000 tags.';
      const hint = 'Split it into several `messages`, or use a `handler`.';
      this.report({ code: 'limit-exceeded', message, hint, span: this.message.span });
      return;
    }
    let program: hbs.AST.Program;
    try {
      program = handlebars.parse(this.message.template);
    } catch (error) {
      const lines = messageOf(error).split('\n');
      const cause =
        lines.length > 2
          ? `${lines[0]?.replace(/[:.].*/, '').toLowerCase()}, near ${quoted(lines[1] ?? '')}`
          : lines[0]?.replace(/ - \d+:\d+$/, '');
      const hint = 'Close each `{{` and each block. Write `\\{{` for braces that are text.';
      this.report({
        code: 'syntax-error',
        message: `This template cannot be read: ${cause}.`,
        hint,
        span: this.message.span,
      });
      return;
    }
    this.#program(program);
  }

  #program(program: hbs.AST.Program | undefined): void {
    for (const statement of program?.body ?? []) {
      if (statement.type === 'MustacheStatement' || statement.type === 'BlockStatement') {
        this.#call(statement as hbs.AST.BlockStatement | hbs.AST.MustacheStatement);
      } else if (statement.type !== 'ContentStatement' && statement.type !== 'CommentStatement') {
        this.#refuse(statement, 'reference-missing', 'A template cannot use a partial or a decorator.');
      }
    }
  }

  #call(node: hbs.AST.BlockStatement | hbs.AST.MustacheStatement): void {
    const { path, params, hash } = node;
    const name = String((path as hbs.AST.PathExpression).original);
    const isBlock = node.type === 'BlockStatement';
    if (BLOCKS.includes(name)) {
      if (isBlock && params.length === 1 && !hash && !node.program?.blockParams) this.#value(params[0] as hbs.AST.Node);
      else
        this.#refuse(
          path,
          'syntax-error',
          `\`${name}\` opens a block, and takes one argument.`,
          `Write \`{{#${name} name}}…{{/${name}}}\`.`,
        );
    } else if (isBlock || params.length > 0 || hash) {
      this.#refuse(path, 'reference-missing', `There is no helper ${quoted(name)}.`);
      return;
    } else this.#value(path);
    if (!isBlock) return;
    this.#program(node.program);
    this.#program(node.inverse);
  }

  #value(node: hbs.AST.Node): void {
    if (node.type === 'SubExpression') {
      const { path } = node as hbs.AST.SubExpression;
      this.#refuse(path, 'reference-missing', `There is no helper ${quoted(String(path.original))}.`);
      return;
    }
    const { parts = [], data, depth, original } = node as hbs.AST.PathExpression;
    const isPlain = node.type === 'PathExpression' && parts.length === 1 && !data && !depth;
    if (isPlain) this.used.push(parts[0] as string);
    if (!this.names || (isPlain && this.names.includes(parts[0] as string))) return;
    const name = String(original);
    const span = this.#spanOf(node);
    const meant = isPlain && span !== this.message.span ? onlyNearest(name, this.names) : undefined;
    this.report({
      code: 'prompt-argument-invalid',
      message: `The template uses ${quoted(name)}, which is not one of the prompt's arguments.`,
      hint: didYouMean(name, this.names) ?? 'Add it to `arguments`, or write `\\{{` for braces that are text.',
      span,
      edits: meant && /^[a-z_]\w*$/i.test(meant) ? [{ span, text: meant }] : undefined,
    });
  }

  #refuse(node: hbs.AST.Node, code: Finding['code'], message: string, hint = SYNTAX): void {
    this.report({ code, message, hint, span: this.#spanOf(node) });
  }

  /** YAML indents, folds and escapes text, so the node is found by counting. If the counts differ, the whole will do. */
  #spanOf({ loc }: hbs.AST.Node): Span {
    const { template, span } = this.message;
    const lines = template.split(/(?<=\n|\r(?!\n))/);
    const offset = ({ line, column }: hbs.AST.Position): number => lines.slice(0, line - 1).join('').length + column;
    const text = template.slice(offset(loc.start), offset(loc.end));
    const written = this.source.slice(span.start, span.end).split(text);
    if (!text || written.length !== template.split(text).length) return span;
    const rank = template.slice(0, offset(loc.start)).split(text).length;
    const start = span.start + written.slice(0, rank).join(text).length;
    return { file: span.file, start, end: start + text.length };
  }
}
