// The type of `gateway.context` is the same for every handler, but a device has no host module to give it a value.
import { isObject, type JsonObject } from '../../../../runtime/shared/json.js';
import ts from '../compiler.js';
import type { Reader } from '../fields.js';
import { forEachDescendant, isForeign, spanOf } from '../syntax.js';

/** Looks in the handler's own body, and not in what it passes `gateway` to. */
export function checkDeviceContext(
  handler: ts.Node | undefined,
  fields: JsonObject,
  { checker, report }: Reader,
): void {
  const variants = [fields, ...(isObject(fields.derivatives) ? Object.values(fields.derivatives) : [])];
  if (!variants.some((variant) => isObject(variant) && variant.device !== undefined)) return;
  const gateway = handler && ts.isFunctionLike(handler) && !isForeign(handler) && handler.parameters[1];
  if (!gateway) return;
  const isGateway = (node: ts.Node | undefined): boolean =>
    !!node && ts.isIdentifier(node) && checker.getSymbolAtLocation(node)?.valueDeclaration === gateway;
  const unpacksGateway = (owner: ts.Node): boolean =>
    owner === gateway || (ts.isVariableDeclaration(owner) && isGateway(owner.initializer));
  forEachDescendant(handler, (node) => {
    const isRead = ts.isPropertyAccessExpression(node)
      ? node.name.text === 'context' && isGateway(node.expression)
      : ts.isBindingElement(node) &&
        (node.propertyName ?? node.name).getText() === 'context' &&
        unpacksGateway(node.parent.parent);
    if (!isRead) return;
    const message = 'This handler runs on a device, where `gateway.context` is `undefined`.';
    report({ code: 'context-on-device', message, span: spanOf(node) });
  });
}
