import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import type { Tool } from '../model/tool.js';

/** The rules that look at one tool. Watch mode keeps their findings for as long as the tool and config are unchanged. */
export function checkToolPortability(_tool: Tool, _config: Config, _report: Report): void {}

/** The rules that look at the tools together. */
export function checkListPortability(_tools: readonly Tool[], _config: Config, _report: Report): void {}
