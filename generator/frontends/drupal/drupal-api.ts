// What Drupal's own classes do, as far as it decides a tool's definition. Their source is never read.
import { didYouMean, nearest } from '../../diagnostics/suggest.js';
import { MARKUP, replace, safe } from './fixes.js';
import { renderMarkup } from './markup.js';
import { sameName, shortName } from './php/declarations.js';
import type { BuiltInCall, BuiltIns } from './php/scope.js';
import {
  argument,
  Condition,
  type Entry,
  invalid,
  notStatic,
  PhpArray,
  PhpObject,
  Unknown,
  type Value,
} from './php/values.js';

export type PluginKind = 'native' | 'toolApi';

export const PLUGIN_TYPES: Readonly<Record<PluginKind, { attribute: string; base: string; label: string }>> = {
  native: {
    attribute: 'Drupal\\mcp_server\\Attribute\\Tool',
    base: 'Drupal\\mcp_server\\Plugin\\ToolPluginBase',
    label: 'a native MCP plugin',
  },
  toolApi: {
    attribute: 'Drupal\\tool\\Attribute\\Tool',
    base: 'Drupal\\tool\\Tool\\ToolBase',
    label: 'a Tool API tool',
  },
};

export const TOOL_API_DIRECTORY = 'src/Plugin/tool/Tool';
export const TOOL_OPERATION = 'Drupal\\tool\\Tool\\ToolOperation';
const OPERATIONS = ['Explain', 'Read', 'Transform', 'Trigger', 'Write'];
const ACCESS_RESULT = 'Drupal\\Core\\Access\\AccessResult';
const CACHING = /^(cacheper(permissions|user)|addcache(contexts|tags|abledependency)|setcachemaxage)$/;

/** Stands for the argument of `checkAccess()`. */
export const ACCOUNT = new PhpObject('Drupal\\Core\\Session\\AccountInterface', new PhpArray());
/** What the base classes answer. It differs from `AccessResult::allowed()` in that nobody chose it. */
export const DEFAULT_ACCESS = new PhpObject(ACCESS_RESULT, new PhpArray());

export function pluginKind(part: 'attribute' | 'base', name: string | undefined): PluginKind | undefined {
  return (['native', 'toolApi'] as const).find((kind) => sameName(name, PLUGIN_TYPES[kind][part]));
}

export function isBuiltIn(name: string): boolean {
  return pluginKind('base', name) !== undefined || sameName(name, ACCESS_RESULT) || sameName(name, TOOL_OPERATION);
}

/** The permissions that an access result needs, all of them; undefined for any other value. */
export function permissionsOf(value: Value | undefined): Entry[] | undefined {
  const isAccess = value instanceof Condition || (value instanceof PhpObject && value.className === ACCESS_RESULT);
  return isAccess ? [...value.members.entries.values()] : undefined;
}

/** `isEnabled` gives the base class's answer, which depends on methods that only the evaluator can follow. */
export function drupalBuiltIns(isEnabled: (call: BuiltInCall) => Entry | undefined): BuiltIns {
  return {
    construct(className, args, span) {
      if (sameName(className, MARKUP) || sameName(className, 'Drupal\\Component\\Render\\FormattableMarkup')) {
        return renderMarkup(args, span);
      }
      if (!sameName(shortName(className), 'TranslatableMarkup')) return undefined;
      return invalid(span, `There is no class \`${className}\`.`, `Add \`use ${MARKUP};\`.`);
    },
    constant(className, name, span) {
      if (sameName(className, TOOL_OPERATION) && OPERATIONS.includes(name)) {
        return new PhpObject(TOOL_OPERATION, PhpArray.of([['name', { value: name }]]), true);
      }
      if (!sameName(shortName(className), 'ToolOperation')) return undefined;
      if (!sameName(className, TOOL_OPERATION)) {
        const isUnimported = className.includes('\\Plugin\\');
        return isUnimported
          ? invalid(span, `There is no class \`${className}\`.`, `Add \`use ${TOOL_OPERATION};\`.`)
          : undefined;
      }
      const hint = didYouMean(name, OPERATIONS) ?? `Use one of ${OPERATIONS.join(', ')}.`;
      const meant = nearest(name, OPERATIONS);
      const fix = meant ? safe(replace({ ...span, start: span.end - name.length }, meant)) : undefined;
      return invalid(span, `\`ToolOperation\` has no case \`${name}\`.`, hint, fix);
    },
    call(call) {
      const { target, method } = call;
      const base = typeof target === 'string' ? pluginKind('base', target) : undefined;
      if (base && method === 'checkaccess') return { value: DEFAULT_ACCESS };
      if (base === 'native' && method === 'isenabled') return isEnabled(call);
      if (base === 'native' && method === 'defaultconfiguration') {
        return { value: PhpArray.of([['enabled', { value: false }]]) };
      }
      const value = callAccess(call);
      return value && { value };
    },
  };
}

/** An access result, and a boolean from `hasPermission()` alike, is modelled as the permissions that it needs. */
function callAccess({ target, method, args, span }: BuiltInCall): PhpObject | Unknown | undefined {
  const asCondition = (access: PhpObject | Unknown | undefined): Condition | Unknown | undefined =>
    access instanceof PhpObject
      ? new Condition(access.members, notStatic(span, 'This depends on the caller.'))
      : access;
  if (target === ACCOUNT) {
    return method === 'haspermission' ? asCondition(needing([argument(args, 0, 'permission')])) : undefined;
  }
  if (typeof target !== 'string') {
    const needed = permissionsOf(target);
    if (needed && method === 'isallowed') return asCondition(target);
    if (needed && CACHING.test(method)) return target;
    const more = method === 'andif' ? permissionsOf(argument(args, 0, 'other')?.value) : undefined;
    return needed && more && needing([...needed, ...more]);
  }
  if (!sameName(target, ACCESS_RESULT)) return undefined;
  if (method === 'allowed') return needing([]);
  if (method === 'allowedif') {
    const needed = permissionsOf(argument(args, 0, 'condition')?.value);
    return needed && needing(needed);
  }
  if (argument(args, 0, 'account')?.value !== ACCOUNT) return undefined;
  if (method === 'allowedifhaspermission') return needing([argument(args, 1, 'permission')]);
  const list = argument(args, 1, 'permissions')?.value;
  if (method !== 'allowedifhaspermissions' || !(list instanceof PhpArray) || list.rest) return undefined;
  const conjunction = argument(args, 2, 'conjunction')?.value ?? 'AND';
  // Drupal allows nobody when the list is empty.
  const needsAll = list.entries.size === 1 || (list.entries.size > 1 && conjunction === 'AND');
  return needsAll ? needing([...list.entries.values()]) : undefined;
}

function needing(permissions: readonly (Entry | undefined)[]): PhpObject | Unknown | undefined {
  const members = new PhpArray();
  for (const entry of permissions) {
    if (entry?.value instanceof Unknown) return entry.value;
    if (typeof entry?.value !== 'string') return undefined;
    members.set(entry.value, entry);
  }
  return new PhpObject(ACCESS_RESULT, members);
}
