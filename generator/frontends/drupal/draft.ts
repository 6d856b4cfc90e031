import type { JsonObject } from '../../../runtime/shared/json.js';
import type { Source } from '../../config/config.js';
import type { Report } from '../../diagnostics/finding.js';
import { createDefinition, type Definition, type Form } from '../../model/definition.js';
import { pathOf } from '../../model/names.js';
import { type Span, setMember } from '../../model/places.js';
import type { Entry } from './php/values.js';
import { type Role, toJson } from './to-json.js';

/** A definition while its fields are gathered. */
export class Draft {
  readonly fields: JsonObject = {};
  readonly reported = new Set<string>();

  constructor(
    private readonly source: Source,
    readonly span: Span,
    private readonly reportToBuild: Report,
  ) {}

  get path(): string | undefined {
    const { id } = this.fields;
    return typeof id === 'string' ? pathOf(this.source.mount, id) : undefined;
  }

  /** Names the tool in each finding, so that `rules` can excuse it. */
  readonly report: Report = (finding) => this.reportToBuild({ entry: this.path, ...finding });

  /** NULL is how an optional argument is left out. */
  set(field: string, entry: Entry | undefined, role: Role = 'data'): void {
    if (!entry || entry.value === null) return;
    const value = toJson(entry, role, this.span, this.report);
    if (value === undefined) this.reported.add(field);
    else setMember(this.fields, field, value, entry.place);
  }

  finish(form: Form, links?: Definition['links']): Definition {
    const { fields, reported, span, source } = this;
    const provider = { kind: 'upstream', upstream: source.upstream } as const;
    return createDefinition({ kind: 'tool', form, span, fields, reported, provider, mount: source.mount, links });
  }
}
