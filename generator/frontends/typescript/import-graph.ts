import { remember } from '../../helpers.js';
import ts from './compiler.js';

/** What is known of files as they were last parsed. It is plain data, so it can outlive the process. */
export interface ImportGraph {
  readonly imports: Map<string, readonly string[]>;
  /** The files that add to the global scope, and so can change the meaning of any other. */
  readonly globalFiles: Set<string>;
  /** The files that were read for their code alone. No import that a program knows of need lead to them. */
  readonly codeFiles: Set<string>;
}

export function emptyGraph(): ImportGraph {
  return { imports: new Map(), globalFiles: new Set(), codeFiles: new Set() };
}

/** For a file that has just been parsed, or is gone. Its imports are added once they are resolved. */
export function noteParsed({ imports, globalFiles }: ImportGraph, path: string, file: ts.SourceFile | undefined): void {
  imports.delete(path);
  if (file && addsGlobals(file)) globalFiles.add(path);
  else globalFiles.delete(path);
}

/** `roots` and every file that they import, directly or not. */
export function closure({ imports }: Pick<ImportGraph, 'imports'>, roots: Iterable<string>): Set<string> {
  const reached = new Set(roots);
  for (const path of reached) for (const imported of imports.get(path) ?? []) reached.add(imported);
  return reached;
}

/** `changed` and every file that imports one of them, directly or not. */
export function dependants({ imports }: ImportGraph, changed: Iterable<string>): Set<string> {
  const importers = new Map<string, string[]>();
  for (const [path, all] of imports) for (const imported of all) remember(importers, imported, () => []).push(path);
  return closure({ imports: importers }, changed);
}

function addsGlobals(file: ts.SourceFile): boolean {
  if (file.fileName.endsWith('.json')) return false;
  const references =
    file.referencedFiles.length + file.typeReferenceDirectives.length + file.libReferenceDirectives.length;
  const augments = (statement: ts.Statement): boolean =>
    ts.isModuleDeclaration(statement) && (ts.isStringLiteral(statement.name) || statement.name.text === 'global');
  return references > 0 || !ts.isExternalModule(file) || file.statements.some(augments);
}
