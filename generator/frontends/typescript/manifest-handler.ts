import { basename } from 'node:path';
import { changeValue, unsafe } from '../../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import type { Definition } from '../../model/definition.js';
import { createDefinition, type HandlerRequest } from '../../model/definition.js';
import { mergeMembers } from '../../model/places.js';
import { checkContentsShape, checkResultShape } from './ambiguous-result.js';
import ts from './compiler.js';
import type { Reader } from './fields.js';
import { checkDeviceContext } from './host/device-context.js';
import { createDraft, deriveSchemas } from './signature.js';
import { deriveArguments } from './string-arguments.js';
import { followAlias } from './symbols.js';
import { spanOf } from './syntax.js';

/** A manifest's definition, completed from the function that its `handler` names. */
export function withHandler(
  definition: Definition,
  request: HandlerRequest,
  file: ts.SourceFile,
  reader: Reader,
): Definition {
  const { checker, report } = reader;
  const { exportName, span } = request;
  const module = checker.getSymbolAtLocation(file);
  const exported = (module ? checker.getExportsOfModule(module) : []).filter(
    (symbol) => followAlias(checker, symbol).flags & ts.SymbolFlags.Value,
  );
  const symbol = exported.find(({ name }) => name === exportName);
  const signature = symbol && checker.getTypeOfSymbol(followAlias(checker, symbol)).getCallSignatures()[0];
  if (!signature) {
    const names = exported.map(({ name }) => name);
    const what = exportName === 'default' ? 'default export' : `export ${quoted(exportName)}`;
    const known =
      names.length > 0
        ? `Name one of its exports after \`#\`: ${names.slice(0, 8).join(', ')}.`
        : 'Export the function.';
    const meant = symbol ? undefined : onlyNearest(exportName, names);
    report({
      code: 'handler-missing',
      message: symbol ? `The ${what} is not a function.` : `${quoted(basename(request.file))} has no ${what}.`,
      hint: symbol ? 'Export a function `(input, gateway) => result`.' : (didYouMean(exportName, names) ?? known),
      span,
      ...unsafe(changeValue(span, `${request.path}#${exportName}`, meant && `${request.path}#${meant}`)),
    });
    return withoutHandler(definition);
  }
  const draft = createDraft();
  const wanted = (['inputSchema', 'outputSchema'] as const).filter((field) => !(field in definition.fields));
  if (definition.kind === 'tool') {
    checkResultShape(signature.declaration, definition.fields, span, reader);
    checkDeviceContext(signature.declaration, definition.fields, reader);
    deriveSchemas(draft, { checker, signature, wanted, span, report });
  } else if (wanted.includes('inputSchema')) deriveArguments(draft, definition.kind, signature, span, reader);
  if (definition.kind === 'resource') checkContentsShape(signature.declaration, span, reader);
  const declaration = followAlias(checker, symbol).valueDeclaration ?? file;
  return createDefinition({
    ...definition,
    fields: mergeMembers(definition.fields, draft.fields),
    reported: [...definition.reported, ...draft.reported],
    derivedSchemas: draft.derivedSchemas,
    typedSchemas: draft.typedSchemas,
    provider: { kind: 'handler', file: request.file, exportName, style: 'function', checksAccess: false },
    handlerRequest: undefined,
    links: [{ from: span, to: spanOf(ts.getNameOfDeclaration(declaration) ?? declaration.getFirstToken() ?? file) }],
  });
}

/** What is left to check of a definition whose handler cannot be read. */
export function withoutHandler(definition: Definition): Definition {
  const { handlerRequest: request, reported } = definition;
  const links = request && [{ from: request.span, to: { file: request.file, start: 0, end: 0 } }];
  return { ...definition, reported: [...reported, 'inputSchema'], handlerRequest: undefined, links };
}
