import type { Report } from '../../diagnostics/finding.js';
import type { Span } from '../../model/places.js';
import { addMethod, type Fix, insert, replace, turningOn } from './fixes.js';
import type { Expression, Method } from './php/ast.js';
import type { PhpClass } from './php/declarations.js';
import type { Evaluator } from './php/evaluator.js';
import { type Entry, notStatic, PhpArray, toBoolean, Unknown } from './php/values.js';
import { walk } from './php/walk.js';
import type { Site } from './site.js';

const METHOD = "protected function defaultConfiguration(): array {\n  return ['enabled' => TRUE];\n}";
const CONFIGURING_METHODS = ['__construct', 'create', 'setConfiguration', 'getConfiguration'];

/** What the base class's `isEnabled()` answers. It has no place if the plugin's own code never set it. */
export function configuredEnabled(plugin: PhpClass, evaluator: Evaluator): Entry {
  const { value } = evaluator.methods.call(plugin, 'defaultConfiguration', new PhpArray(), plugin.span, plugin);
  if (value instanceof PhpArray) return value.entries.get('enabled') ?? { value: value.rest ?? false };
  return { value: value instanceof Unknown ? value : false };
}

/** Whether a native plugin registers; undefined once the reason why it never will has been reported. */
export function readEnabled(plugin: PhpClass, site: Site, report: Report): { value: boolean; span: Span } | undefined {
  const { methods } = site.evaluator;
  const { value, place } = methods.call(plugin, 'isEnabled', new PhpArray(), plugin.span, plugin);
  const stated = toBoolean(value);
  const enabled = stated === false ? (reconfiguration(plugin, site) ?? false) : stated;
  if (enabled instanceof Unknown) {
    reportUnknown(enabled, 'enabled-unknown', 'The build cannot tell whether the tool is enabled', report);
    return { value: true, span: plugin.span };
  }
  if (enabled || place) return { value: enabled, span: place?.value ?? plugin.span };
  reportMissing(plugin, site, report);
  return undefined;
}

/** A value that only the site knows is a warning. Code that PHP refuses, or that is past a limit, stays an error. */
export function reportUnknown(
  { finding }: Unknown,
  code: 'enabled-unknown' | 'access-unknown',
  doubt: string,
  report: Report,
): void {
  const cause = finding.message.replace(/^[A-Z]/, (letter) => letter.toLowerCase());
  if (finding.code !== 'value-not-static') report(finding);
  else report({ ...finding, code, message: `${doubt}: ${cause}` });
}

/** Code that is not followed, and that may turn the plugin on after all. */
function reconfiguration(plugin: PhpClass, { evaluator, workspace }: Site): Unknown | undefined {
  for (const owner of evaluator.hierarchy.lineage(plugin).classes) {
    for (const name of CONFIGURING_METHODS) {
      const found = evaluator.hierarchy.findMethod(owner, name);
      if (!found || found instanceof Unknown) continue;
      const { names } = found.declarer;
      const { file, start, end } = names.span(found.member);
      if (/(['"])enabled\1/.test(workspace.read(file)?.slice(start, end) ?? '')) {
        return notStatic(names.span(found.member.name), `\`${name}()\` may change it.`);
      }
    }
  }
  return undefined;
}

function reportMissing(plugin: PhpClass, { evaluator, workspace }: Site, report: Report): void {
  const text = workspace.read(plugin.span.file) ?? '';
  const found = evaluator.hierarchy.findMethod(plugin, 'defaultConfiguration');
  if (!found || found instanceof Unknown) {
    const message = 'This plugin has no `defaultConfiguration()`, and its base class leaves it disabled.';
    const hint = `Add this to the class:\n${METHOD}`;
    report({
      code: 'enabled-missing',
      message,
      hint,
      span: plugin.span,
      ...turningOn(addMethod(text, plugin, METHOD)),
    });
    return;
  }
  report({
    code: 'enabled-missing',
    message: '`defaultConfiguration()` does not turn `enabled` on, so the plugin stays disabled.',
    hint: "Return this, with `enabled` on the left, since that side of `+` wins:\nreturn ['enabled' => TRUE] + parent::defaultConfiguration();",
    span: found.declarer.names.span(found.member.name),
    // An inherited method would turn other plugins on too.
    ...(found.declarer === plugin && enablingFix(found.member, plugin, text)),
  });
}

function enablingFix(method: Method, { names }: PhpClass, text: string): Fix | undefined {
  const [only, other] = walk(method).flatMap(({ node }) => (node.kind === 'return' ? [node.expr] : []));
  if (!only || other !== undefined) return undefined;
  const written = (node: Expression): string => text.slice(names.span(node).start, names.span(node).end);
  if (only.kind === 'bin' && only.type === '+' && only.left.kind === 'call' && only.right.kind === 'array') {
    const { left, right } = only;
    // Swapping the sides would change the other keys' values too, unless there are none.
    if (/^\[\s*(['"])enabled\1\s*=>\s*true,?\s*\]$/i.test(written(right))) {
      return turningOn(replace(names.span(left), written(right)), replace(names.span(right), written(left)));
    }
  }
  const bindsTightly = ['array', 'call', 'variable'].includes(only.kind) || (only.kind === 'bin' && only.type === '+');
  return bindsTightly ? turningOn(insert(names.file, only.loc.start.offset, "['enabled' => TRUE] + ")) : undefined;
}
