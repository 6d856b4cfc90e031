import type { Report } from '../../diagnostics/finding.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import type { Span } from '../../model/places.js';
import type { Entry, PhpArray } from './php/values.js';

export type Arguments = ReadonlyMap<string, Entry>;

interface Signature {
  readonly className: string;
  /** In order, with white space between them. */
  readonly parameters: string;
  readonly span: Span;
}

/** A constructor's arguments by name, however they were given. */
export function bindArguments(args: PhpArray, signature: Signature, report: Report): Arguments {
  const { className, span } = signature;
  const parameters = signature.parameters.split(/\s+/);
  const bound = new Map<string, Entry>();
  if (args.rest) report(args.rest.finding);
  for (const [key, entry] of args.entries) {
    const name = typeof key === 'string' ? key : parameters[Number(key)];
    const where = entry.place?.key ?? entry.place?.value ?? span;
    if (name === undefined || !parameters.includes(name)) {
      const message = `\`${className}\` has no argument ${name ? `\`${name}\`` : 'in this position'}.`;
      report({ code: 'attribute-argument-unknown', message, hint: name && didYouMean(name, parameters), span: where });
    } else if (bound.has(name)) {
      const message = `The argument \`${name}\` is given both by position and by name.`;
      report({ code: 'definition-invalid', message, hint: 'Remove one of them.', span: where });
    } else bound.set(name, entry);
  }
  return bound;
}
