import { DEVICE_ID } from '../../../../runtime/shared/contract.js';
import { windowsProblem } from '../../../check/portable-names.js';
import type { Rule } from '../../../check/rule.js';
import { quoted } from '../../../diagnostics/wording.js';
import { fieldSpan } from '../../../model/entry.js';
import type { Tool } from '../tool.js';

/** A device's id is also the name of its generated file and of its bundle. */
export const deviceRule: Rule<Tool> = {
  code: 'file-name-not-portable',
  check(tool, { report }) {
    const file = `${tool.device}.mjs`;
    const problem = tool.device && DEVICE_ID.test(tool.device) && windowsProblem(file);
    if (!problem) return;
    const message = `The device's bundle, ${quoted(file)}, cannot be made on Windows, since ${problem}.`;
    report({ message, hint: 'Give the device another id.', span: fieldSpan(tool, 'device') });
  },
};
