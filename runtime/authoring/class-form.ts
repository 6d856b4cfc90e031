import type { Account, HandlerGateway } from './client-gateway.js';
import type { ToolMetadata } from './definition.js';

const METADATA = Symbol.for('toolwright.metadata');

/** The base of a class-form tool. The gateway makes one instance, with no arguments, on first use. */
export abstract class ToolPluginBase {
  /** Read at build time. Override it, here or in a base class, and state `enabled`. */
  protected defaultConfiguration(): { enabled?: boolean } & Record<string, unknown> {
    return {};
  }

  /** Decides on top of `permission`. A throw denies. */
  checkAccess(_account: Account): boolean | Promise<boolean> {
    return true;
  }

  abstract execute(input: never, gateway: HandlerGateway<never>): unknown;
}

/** Declares a class as a tool. Works as a standard decorator and under `experimentalDecorators`. */
export function Tool(metadata: ToolMetadata): (target: new () => ToolPluginBase, context?: unknown) => void {
  return (target) => {
    Object.defineProperty(target.prototype, METADATA, { value: metadata });
  };
}

/** The fields that a loaded handler was declared with; its Zod schemas are needed again at call time. */
export function metadataOf(handler: object): Partial<ToolMetadata> {
  return (handler as { [METADATA]?: ToolMetadata })[METADATA] ?? handler;
}
