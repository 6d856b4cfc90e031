// `defineResource` and `definePrompt`.
import { type HandlerReference, isDisabled, METHODS } from '../../model/definition.js';
import { placeOf } from '../../model/places.js';
import { checkContentsShape } from './ambiguous-result.js';
import {
  type DefinedObject,
  functionOf,
  handlerNode,
  handlerSignature,
  mayBeFunction,
  mayMeanHandler,
  readDefinedObject,
  reportMissingHandler,
} from './defined-object.js';
import { notStatic } from './evaluate/to-json.js';
import { force, nodeOf, type Origin, Unknown, type Value } from './evaluate/values.js';
import { isMembers, type Reader, unwrittenSchemas } from './fields.js';
import type { Draft } from './signature.js';
import { deriveArguments } from './string-arguments.js';

type ReadEntry = Pick<HandlerReference, 'checksAccess' | 'lists' | 'completes'> & { readonly draft: Draft };

const CODE = { resource: ['read', 'list', 'complete'], prompt: ['render', 'complete'] } as const;

export function readDefineEntry(
  kind: keyof typeof CODE,
  given: Value,
  origin: Origin,
  reader: Reader,
): ReadEntry | undefined {
  const method = METHODS[kind];
  // A handler under another name is reported as that, and not also as a field that cannot be known.
  const lacksHandler = isMembers(given) && !(method in given) && !('file' in given);
  const strays = lacksHandler ? Object.keys(given).filter((key) => mayMeanHandler(key, method)) : [];
  const defined = readDefinedObject(given, origin, [...CODE[kind], ...strays], reader);
  if (!defined) return undefined;
  const { members, draft, checksAccess, span, keySpan } = defined;
  if (isDisabled(draft.fields)) return { draft, checksAccess };
  if (kind === 'resource' && ('file' in draft.fields || draft.reported.has('file'))) {
    refuseCode(defined, reader);
    return { draft, checksAccess };
  }
  const templateKey = kind === 'prompt' && ['template', 'messages'].find((key) => key in draft.fields);
  if (templateKey) {
    const message = `Only a manifest can have \`${templateKey}\`.`;
    const hint = 'Return the text from `render`, or move the prompt to a `.prompt.yml` file.';
    reader.report({ code: 'definition-invalid', message, hint, span: keySpan(templateKey) });
    draft.reported.add('inputSchema');
  } else if (!mayBeFunction(members[method])) {
    reportMissingHandler(defined, kind, reader);
    draft.reported.add('inputSchema');
  } else if (unwrittenSchemas(draft).includes('inputSchema')) {
    const signature = handlerSignature(defined, kind, true, reader);
    if (signature) deriveArguments(draft, kind, signature, span, reader);
  }
  const handler = kind === 'resource' ? handlerNode(defined, method, reader) : undefined;
  if (handler) checkContentsShape(functionOf(reader.checker, handler), span, reader);
  const lists = kind === 'resource' && isFunction(members, 'list', defined, reader) ? keySpan('list') : undefined;
  return { draft, checksAccess, lists, completes: readCompleters(defined, reader) };
}

/** The module of a resource with a `file` is never loaded. */
function refuseCode({ members, draft, keySpan }: DefinedObject, { report }: Reader): void {
  const isLibrary = draft.derivedSchemas.has('inputSchema');
  for (const key of [...CODE.resource, 'checkAccess', ...(isLibrary ? ['inputSchema'] : [])]) {
    if (force(members[key]) === undefined) continue;
    const what = key === 'inputSchema' ? "a library's schema" : `\`${key}\``;
    const other = { checkAccess: 'Use `permission`', inputSchema: 'Use JSON Schema' }[key] ?? `Remove \`${key}\``;
    const message = `A resource with a \`file\` runs no code, so it cannot have ${what}.`;
    const hint = `${other}, or remove \`file\` and read the file in \`read\`.`;
    report({ code: 'definition-invalid', message, hint, span: keySpan(key) });
    if (key === 'checkAccess') draft.reported.add('permission');
  }
}

function readCompleters(defined: DefinedObject, reader: Reader): HandlerReference['completes'] {
  const { members, origin, keySpan } = defined;
  const complete = force(members.complete);
  if (complete === undefined) return undefined;
  if (isMembers(complete)) {
    const names = Object.keys(complete).filter((name) => isFunction(complete, name, defined, reader));
    return names.map((name) => ({ name, span: placeOf(complete, name)?.key ?? keySpan('complete') }));
  }
  if (complete instanceof Unknown && !complete.function)
    reader.report(notStatic(complete, nodeOf(members, 'complete') ?? origin.outer));
  else {
    const message = '`complete` must be an object with one function for each argument.';
    reader.report({
      code: 'definition-invalid',
      message,
      hint: 'Write `complete: { name: (prefix) => […] }`.',
      span: keySpan('complete'),
    });
  }
  return undefined;
}

/** False if the member is absent, or once it has been reported as something else. */
function isFunction(owner: Record<string, Value>, key: string, { span }: DefinedObject, { report }: Reader): boolean {
  const value = force(owner[key]);
  if (value === undefined || value instanceof Unknown) return value !== undefined;
  const [message, hint] = [`\`${key}\` must be a function.`, 'Write a function that returns the list.'];
  report({ code: 'definition-invalid', message, hint, span: placeOf(owner, key)?.key ?? span });
  return false;
}
