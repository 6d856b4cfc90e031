import type { Config } from '../../config/config.js';
import type { Report } from '../../diagnostics/finding.js';
import { allocateNames, type Names } from '../../emit/identifiers.js';
import type { KeptTexts } from '../../emit/kept-texts.js';
import { json } from '../../emit/quoting.js';
import { render } from '../../emit/templates.js';
import { declareType } from '../../emit/type-declarations.js';
import { compileAllValidators } from '../../emit/validators/thread.js';
import { fieldSpan } from '../../model/entry.js';
import { digest } from '../../source/workspace.js';
import { type Tool, validatorRequest } from './tool.js';
import { catalogView, isChecked, registryView, typesView } from './views.js';

/** What one tool adds to each file. */
export interface Fragments extends Names {
  readonly tool: Tool;
  readonly code: string;
  readonly entry: string;
  readonly declarations: string;
  readonly catalogEntry: string;
  readonly validator: string;
  readonly usesTypes: boolean;
}

// A tool that watch mode did not lower again is the same object, and so is not rendered again either.
const rendered = new WeakMap<Tool, Fragments>();

export async function renderTools(
  tools: readonly Tool[],
  config: Config,
  report: Report,
  kept?: KeptTexts,
): Promise<Fragments[]> {
  const named = allocateNames(tools).map((names, index) => ({ ...names, tool: tools[index] as Tool }));
  const settings = kept && digest(JSON.stringify(config));
  const slots = new Map(
    named.map(({ tool, stem }) => [tool, kept?.slotFor<Texts>([settings, stem, withoutPlaces(tool)])]),
  );
  for (const [tool, slot] of slots) if (slot?.kept) rendered.set(tool, { ...slot.kept, tool });
  const due = named.filter(({ tool, stem }) => rendered.get(tool)?.stem !== stem);
  const [validators, drafts] = await Promise.all([
    compileAllValidators(due.map(({ tool }) => validatorRequest(tool))),
    renderDrafts(due, config),
  ]);
  for (const [index, result] of validators.entries()) {
    const { tool, ...draft } = drafts[index] as Draft;
    if ('code' in result) {
      const texts = { ...draft, validator: render('validator', { ...result, path: tool.path }) };
      rendered.set(tool, { ...texts, tool });
      slots.get(tool)?.keep(texts);
    } else {
      const message = `No validator can be built from this tool's schemas: ${result.error}.`;
      report({ code: 'schema-invalid', message, span: fieldSpan(tool, 'inputSchema') });
    }
  }
  return tools.flatMap((tool) => rendered.get(tool) ?? []);
}

/** Places are most of a tool's size, and nothing that is rendered depends on them. */
function withoutPlaces({ definition, ...tool }: Tool): object {
  return { ...tool, places: undefined, schemaPlaces: undefined, definition: { ...definition, places: undefined } };
}

type Texts = Omit<Fragments, 'tool'>;
type Draft = Omit<Fragments, 'validator'>;

async function renderDrafts(due: readonly (Names & { tool: Tool })[], config: Config): Promise<Draft[]> {
  const drafts: Draft[] = [];
  for (const names of due) {
    const { tool } = names;
    const { entry, requests } = typesView(tool, names);
    const declarations: string[] = [];
    for (const request of requests) declarations.push(await declareType(request));
    drafts.push({
      ...names,
      code: render('registry-tool', registryView(tool, names, config)).trimEnd(),
      entry: render('types-entry', entry).trimEnd(),
      declarations: declarations.join('\n\n'),
      catalogEntry: json(catalogView(tool, config), 2),
      usesTypes: isChecked(tool, 'inputSchema') || isChecked(tool, 'outputSchema'),
    });
  }
  return drafts;
}
