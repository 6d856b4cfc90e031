export { diffCatalogs } from './commands/diff/diff.js';
export { check, type GenerateOptions, type Generation, generate } from './commands/generate.js';
export { type Format, formatVerdict } from './commands/report/index.js';
export type { CatalogChange as ContractChange, CatalogDiff as ContractDiff } from './compare/change.js';
export type { ProjectOptions } from './config/project.js';
export { explain } from './diagnostics/catalogue/index.js';
export type { Diagnostic, Summary, Verdict } from './diagnostics/diagnostic.js';
