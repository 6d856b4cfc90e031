export type { ProjectOptions } from './config/project.js';
export { type ContractChange, type ContractDiff, diffCatalogs } from './contract/diff.js';
export type { Diagnostic, Summary, Verdict } from './diagnostics/diagnostic.js';
export { explain } from './diagnostics/explain.js';
export { check, type GenerateOptions, type Generation, generate } from './generate.js';
export { type Format, formatVerdict } from './report/index.js';
