import type { Json } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import { setMember } from '../../model/places.js';
import type { Draft } from './draft.js';
import { ACCOUNT, DEFAULT_ACCESS, permissionsOf } from './drupal-api.js';
import { reportUnknown } from './enabled.js';
import { type Entry, notStatic, PhpArray, Unknown } from './php/values.js';
import type { Plugin } from './plugins.js';
import type { Site } from './site.js';

const DOUBT = 'The build cannot tell who may call the tool';

/** Sets `permission` from `checkAccess()`, and from a Tool API tool's `permission` argument. */
export function readAccess(plugin: Plugin, site: Site, draft: Draft, declared?: Entry): void {
  const { report } = draft;
  const parts = [declaredPermissions(declared, plugin), checkedPermissions(plugin, site)];
  const unknown = parts.filter((part) => part instanceof Unknown);
  for (const part of unknown) reportUnknown(part, 'access-unknown', DOUBT, report);
  if (unknown.length > 0) draft.reported.add('permission');
  const known = parts.filter((part) => Array.isArray(part));
  if (known.length === 0) return;
  const list: Json[] = [];
  for (const entry of known.flat()) addPermission(list, entry, plugin, site, report);
  setMember(draft.fields, 'permission', list, known.flat()[0]?.place);
}

function addPermission(list: Json[], { value, place }: Entry, plugin: Plugin, site: Site, report: Report): void {
  setMember(list, list.length, String(value), place);
  const misspelling = plugin.module && place && site.permissions.misspelling(String(value), place.value, plugin.module);
  if (misspelling) report(misspelling);
}

/** Undefined where the plugin leaves access to its base class. */
function checkedPermissions({ kind, declaration }: Plugin, { evaluator }: Site): Entry[] | Unknown | undefined {
  const found = evaluator.hierarchy.findMethod(declaration, 'checkAccess');
  if (!found || found instanceof Unknown) return found;
  const span = found.declarer.names.span(found.member.name);
  const doesMore = notStatic(span, '`checkAccess()` does more than ask for permissions.');
  const values = kind === 'native' ? [ACCOUNT] : [doesMore, ACCOUNT, true];
  const args = PhpArray.of(values.map((value, index) => [BigInt(index), { value }]));
  const { value } = evaluator.methods.call(declaration, 'checkAccess', args, span, declaration);
  if (value === DEFAULT_ACCESS) return undefined;
  if (value === true) return [];
  // An error, or a class that was not found, has a fix of its own.
  const hasOwnFix = value instanceof Unknown && (value.finding.code !== 'value-not-static' || value.finding.hint);
  return permissionsOf(value) ?? (hasOwnFix ? value : doesMore);
}

/** As in a route's `_permission`: `,` joins with "and", and `+` with "or". */
function declaredPermissions(entry: Entry | undefined, { attribute }: Plugin): Entry[] | Unknown | undefined {
  if (entry?.value instanceof Unknown) return entry.value;
  if (typeof entry?.value !== 'string') return undefined;
  const names = entry.value.split(',').map((name) => name.trim());
  if (names.length === 1 && entry.value.includes('+')) {
    return notStatic(entry.place?.value ?? attribute.span, 'The check accepts any one of several permissions.');
  }
  return names.filter(Boolean).map((value) => ({ value, place: entry.place }));
}
