import type { Config } from '../../config/config.js';
import type { Report } from '../../diagnostics/finding.js';
import { allocateNames, type Names } from '../../emit/identifiers.js';
import { json } from '../../emit/quoting.js';
import { render } from '../../emit/templates.js';
import { declareType } from '../../emit/type-declarations.js';
import { compileAllValidators } from '../../emit/validators/thread.js';
import { fieldSpan } from '../../model/entry.js';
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

export async function renderTools(tools: readonly Tool[], config: Config, report: Report): Promise<Fragments[]> {
  const named = allocateNames(tools).map((names, index) => ({ ...names, tool: tools[index] as Tool }));
  const due = named.filter(({ tool, stem }) => rendered.get(tool)?.stem !== stem);
  const [validators, drafts] = await Promise.all([
    compileAllValidators(due.map(({ tool }) => validatorRequest(tool))),
    renderDrafts(due, config),
  ]);
  for (const [index, result] of validators.entries()) {
    const draft = drafts[index] as Draft;
    const { tool } = draft;
    if ('code' in result)
      rendered.set(tool, { ...draft, validator: render('validator', { ...result, path: tool.path }) });
    else {
      const message = `No validator can be built from this tool's schemas: ${result.error}.`;
      report({ code: 'schema-invalid', message, span: fieldSpan(tool, 'inputSchema') });
    }
  }
  return tools.flatMap((tool) => rendered.get(tool) ?? []);
}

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
