import { join } from 'node:path';
import { isObject } from '../../../runtime/shared/json.js';
import type { Finding } from '../../diagnostics/finding.js';
import { nearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { placeOf, type Span } from '../../model/places.js';
import { readDataFile } from '../../source/data-file.js';
import type { Workspace } from '../../source/workspace.js';
import type { Module, Modules } from './modules.js';

type Declared = ReadonlyMap<string, Span | undefined>;

export class Permissions {
  readonly #declared = new Map<string, Declared>();

  constructor(
    private readonly workspace: Workspace,
    private readonly modules: Modules,
  ) {}

  /** Core and callbacks declare permissions too, so only one that resembles the module's own is taken for a mistake. */
  misspelling(permission: string, span: Span, module: Module): Finding | undefined {
    const own = this.#declaredBy(module);
    const meant = own.has(permission) ? undefined : nearest(permission, own.keys());
    if (meant === undefined) return undefined;
    const all = [...this.modules.own, ...this.modules.others];
    if (all.some((other) => this.#declaredBy(other).has(permission))) return undefined;
    const declaration = own.get(meant);
    return {
      code: 'permission-unknown',
      message: `No \`*.permissions.yml\` declares ${quoted(permission)}.`,
      hint: `Did you mean ${quoted(meant)}?`,
      span,
      related: declaration && [{ message: 'declared here', span: declaration }],
    };
  }

  #declaredBy({ name, directory }: Module): Declared {
    const file = join(directory, `${name}.permissions.yml`);
    const declared = this.#declared.get(file) ?? this.#read(file);
    this.#declared.set(file, declared);
    return declared;
  }

  #read(file: string): Declared {
    // The file defines no tool, so its mistakes are not the build's.
    const permissions = readDataFile(this.workspace, file, () => {})?.[0]?.value;
    if (!isObject(permissions)) return new Map();
    const names = Object.keys(permissions).filter((name) => name !== 'permission_callbacks');
    return new Map(names.map((name) => [name, placeOf(permissions, name)?.key]));
  }
}
