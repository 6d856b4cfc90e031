import { isDisabled } from '../../model/definition.js';
import type { Fix } from '../../model/edits.js';
import { placeOf, setMember } from '../../model/places.js';
import { checkResultShape } from './ambiguous-result.js';
import ts from './compiler.js';
import type { ReadTool } from './define-tool.js';
import { classEnabling, removeItem } from './edits.js';
import { notStatic, toJson } from './evaluate/to-json.js';
import { createObject, force, nodeOf, Unknown, type Value } from './evaluate/values.js';
import { copyFields, describeFrom, isMembers, type Reader, readArgument, unwrittenSchemas } from './fields.js';
import { checkDeviceContext } from './host/device-context.js';
import { createDraft, type Draft, deriveSchemas } from './signature.js';
import { ancestry, isOurs } from './symbols.js';
import { hasModifier, spanOf } from './syntax.js';

const MISPLACED = ['enabled', 'configuration', 'defaultConfiguration', 'checkAccess'];

export function instanceTypeOf(checker: ts.TypeChecker, declaration: ts.ClassLikeDeclaration): ts.Type {
  const type = checker.getTypeAtLocation(declaration);
  return ts.isClassExpression(declaration) ? checker.getDeclaredTypeOfSymbol(type.symbol) : type;
}

export function extendsPluginBase(checker: ts.TypeChecker, instance: ts.Type): boolean {
  return ancestry(checker, instance).some((type) => isOurs(type.symbol, 'ToolPluginBase'));
}

export function readToolClass(
  declaration: ts.ClassLikeDeclaration,
  decorator: ts.CallExpression,
  reader: Reader,
): ReadTool | undefined {
  const { checker, evaluator, report } = reader;
  const members = readArgument(decorator.arguments[0] && evaluator.evaluate(decorator.arguments[0]), decorator, reader);
  if (!members) return undefined;
  const span = spanOf(declaration.name ?? decorator.expression);
  const refuse = (message: string, hint: string, at = span, fix?: Fix): void =>
    report({ code: 'definition-invalid', message, hint, span: at, ...fix });
  const draft = createDraft();
  copyFields(members, MISPLACED, decorator, draft, reader);
  describeFrom(declaration, draft);
  // The comment may also stand between the decorators and `export class`.
  describeFrom(ts.getModifiers(declaration)?.[0], draft);
  for (const key of MISPLACED.filter((name) => name in members)) {
    const method = key === 'checkAccess' ? 'checkAccess(account)' : 'defaultConfiguration()';
    const fix = key === 'enabled' ? enabledMove(nodeOf(members, key), declaration, checker) : undefined;
    refuse(`\`@Tool\` takes no \`${key}\`.`, `Override \`${method}\` in the class.`, placeOf(members, key)?.key, fix);
    draft.reported.add(key === 'checkAccess' ? 'permission' : 'enabled');
  }
  const instance = instanceTypeOf(checker, declaration);
  if (extendsPluginBase(checker, instance)) readConfiguration(instance, decorator, draft, reader);
  else {
    refuse(
      'This class does not extend `ToolPluginBase`, or its base does not resolve.',
      "Extend `ToolPluginBase` from 'toolwright', directly or through a base class.",
    );
    draft.reported.add('enabled');
  }
  if (!('enabled' in draft.fields)) {
    draft.enabling = classEnabling(declaration, ownMember(instance, 'defaultConfiguration')?.valueDeclaration);
  }
  const tool = { draft, checksAccess: ownMember(instance, 'checkAccess') !== undefined };
  if (isDisabled(draft.fields)) return tool;
  if (hasModifier(declaration, ts.ModifierFlags.Abstract)) {
    refuse('An abstract class cannot be a tool.', 'Move `@Tool` to a concrete subclass.');
  }
  const [construct] = checker.getTypeOfSymbol(instance.symbol).getConstructSignatures();
  const needed = construct?.parameters[0]?.valueDeclaration;
  if (needed && ts.isParameter(needed) && !needed.dotDotDotToken && !checker.isOptionalParameter(needed)) {
    refuse(
      'The gateway constructs this class with no arguments, but its constructor needs one.',
      'Give each parameter a default.',
    );
  }
  const execute = ownMember(instance, 'execute');
  const signature = execute && checker.getTypeOfSymbol(execute).getCallSignatures()[0];
  checkResultShape(signature?.declaration, draft.fields, span, reader);
  checkDeviceContext(signature?.declaration, draft.fields, reader);
  if (signature) deriveSchemas(draft, { checker, signature, wanted: unwrittenSchemas(draft), span, report });
  else
    report({
      code: 'handler-missing',
      message: 'This class has no `execute` method.',
      hint: 'Add `execute(input, gateway) { … }`.',
      span,
    });
  return tool;
}

/** Moves `enabled: true` from the decorator to a method, in a class that has none to disagree with it. */
function enabledMove(
  member: ts.Node | undefined,
  declaration: ts.ClassLikeDeclaration,
  checker: ts.TypeChecker,
): Fix | undefined {
  if (!member || !/^enabled:\s*true$/.test(member.getText()) || ts.findAncestor(member, ts.isClassLike) !== declaration)
    return undefined;
  if (ownMember(instanceTypeOf(checker, declaration), 'defaultConfiguration')) return undefined;
  const removal = removeItem(member, (member.parent as ts.ObjectLiteralExpression).properties);
  const edits = classEnabling(declaration, undefined)?.edits;
  return removal && edits && { edits: [removal, ...edits], isUnsafe: true };
}

/** A member that the class or one of the user's bases implements, as opposed to `ToolPluginBase`. */
function ownMember(type: ts.Type | undefined, name: string): ts.Symbol | undefined {
  const member = type?.getProperty(name);
  const declaration = member?.valueDeclaration;
  return declaration && !isOurs(member, name) && !hasModifier(declaration, ts.ModifierFlags.Abstract)
    ? member
    : undefined;
}

function readConfiguration(instance: ts.Type, use: ts.Node, draft: Draft, reader: Reader): void {
  const value = defaultConfigurationOf(instance, reader);
  if (!isMembers(value)) {
    reader.report(
      notStatic(value instanceof Unknown ? value : new Unknown(use, '`defaultConfiguration()` returns no object'), use),
    );
    draft.reported.add('enabled');
    return;
  }
  const configuration = toJson(value, use, reader.report);
  if (configuration !== undefined) draft.fields.configuration = configuration;
  const enabled = force(value.enabled);
  const json = enabled === undefined ? undefined : toJson(enabled, nodeOf(value, 'enabled') ?? use, reader.report);
  if (json !== undefined) setMember(draft.fields, 'enabled', json, placeOf(value, 'enabled'));
  else if (enabled !== undefined) draft.reported.add('enabled');
}

function defaultConfigurationOf(instance: ts.Type, { evaluator }: Reader): Value {
  const member = ownMember(instance, 'defaultConfiguration')?.valueDeclaration;
  if (!member) return createObject();
  const method = ts.isPropertyDeclaration(member) ? member.initializer : member;
  if (!method || !ts.isFunctionLike(method)) return new Unknown(member, 'it is not a method');
  const { body } = method as ts.FunctionLikeDeclaration;
  return body
    ? evaluator.resultOf(body, instance)
    : new Unknown(method, 'only its declaration can be read, and not its body');
}
