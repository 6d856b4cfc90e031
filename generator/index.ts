export { type ContractChange, type ContractDiff, diffCatalogs } from './commands/diff/diff.js';
export { check, type GenerateOptions, type Generation, generate } from './commands/generate.js';
export { type Format, formatVerdict } from './commands/report/index.js';
export type { ProjectOptions } from './config/project.js';
export type { Diagnostic, Summary, Verdict } from './diagnostics/diagnostic.js';
export { explain } from './diagnostics/explain.js';
