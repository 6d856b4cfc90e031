import { isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import { changeValue, unsafe } from '../../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { type Entry, fieldSpan } from '../../model/entry.js';
import { pathOf } from '../../model/names.js';
import { type Tool, toolsOf } from './tool.js';

type Resources = ReadonlyMap<string, { uri: string } | { flaw: string }>;

/** Hosts from before the extension's release read only this key. */
const OLDER_KEY = 'ui/resourceUri';

// While its App keeps its URI, a tool stays the same object, so watch mode does not render it again.
const attached = new WeakMap<Tool, Tool>();

/** The entries, in which each tool that has a `ui` gives its App's URI in `_meta`. */
export function attachApps(entries: readonly Entry[], resources: Resources, report: Report): Entry[] {
  return entries.map((entry) => {
    const [tool] = toolsOf([entry]);
    const uri = tool?.ui === undefined ? undefined : findApp(tool, tool.ui, resources, report);
    if (!tool || uri === undefined) return entry;
    const { _meta: written = {}, listBytes } = tool;
    const ui = isObject(written.ui) ? written.ui : {};
    if ([ui.resourceUri, written[OLDER_KEY]].some((other) => other !== undefined && other !== uri)) {
      const message = `\`_meta\` names a different App from \`ui\`, whose URI is ${quoted(uri)}.`;
      const hint = 'Remove the URI from `_meta`.';
      report({ code: 'definition-invalid', message, hint, span: fieldSpan(tool, '_meta') });
    }
    if (attached.get(tool)?._meta?.[OLDER_KEY] !== uri) {
      const _meta = { ...written, ui: { ...ui, resourceUri: uri }, [OLDER_KEY]: uri };
      attached.set(tool, { ...tool, _meta, listBytes: listBytes + bytesOf(_meta) - bytesOf(tool._meta) });
    }
    return attached.get(tool) as Tool;
  });
}

function bytesOf(_meta: JsonObject | undefined): number {
  return Buffer.byteLength(JSON.stringify({ name: '', _meta }));
}

/** An id in the tool's own source will do, so that a source works wherever it is mounted. */
function findApp(tool: Tool, path: string, resources: Resources, report: Report): string | undefined {
  const found = resources.get(pathOf(tool.definition.mount, path)) ?? resources.get(path);
  if (found && 'uri' in found) return found.uri;
  const span = fieldSpan(tool, 'ui');
  const apps = [...resources].flatMap(([name, each]) => ('uri' in each ? { name, ...each } : []));
  const names = apps.map(({ name }) => name);
  const byUri = apps.find(({ uri }) => uri === path)?.name;
  const advice = 'Define and enable a resource with a fixed `ui://` URI and an HTML `file`, and give its id here.';
  report({
    code: 'reference-missing',
    message: found
      ? `The resource ${quoted(path)} is not an App: ${found.flaw}.`
      : `There is no App with the path ${quoted(path)}.`,
    hint: byUri ? `Give its path, \`${byUri}\`, in place of its URI.` : (didYouMean(path, names) ?? advice),
    span,
    ...unsafe(changeValue(span, path, byUri ?? onlyNearest(path, names))),
  });
  return undefined;
}
