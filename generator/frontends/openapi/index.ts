import type { Finding } from '../../diagnostics/finding.js';
import type { Definition } from '../../model/definition.js';
import type { Found, FrontEnd, FrontEndContext, SourceFile } from '../frontend.js';
import { readOpenApiSource } from './source.js';

interface Known {
  readonly texts: ReadonlyMap<string, string | undefined>;
  readonly definitions: readonly Definition[];
  readonly findings: readonly Finding[];
}

/** Turns the operations of OpenAPI documents into `http` tools. */
export class OpenApiFrontEnd implements FrontEnd {
  /** By the source's position. A change to the configuration makes a new front end. */
  readonly #known = new Map<number, Known>();

  read(files: readonly SourceFile[], context: FrontEndContext, found: Found): Found {
    const read = files.map((file) => this.#readOnce(file, context));
    for (const { findings } of read) findings.forEach(context.report);
    return { ...found, definitions: [...found.definitions, ...read.flatMap(({ definitions }) => definitions)] };
  }

  #readOnce({ source }: SourceFile, context: FrontEndContext): Known {
    const position = context.config.sources.indexOf(source);
    const known = this.#known.get(position);
    if (known && [...known.texts].every(([file, text]) => context.workspace.read(file) === text)) return known;
    const findings: Finding[] = [];
    const texts = new Map<string, string | undefined>();
    const definitions = readOpenApiSource(source, texts, { ...context, report: (finding) => findings.push(finding) });
    this.#known.set(position, { texts, definitions, findings });
    return { texts, definitions, findings };
  }
}
