import { sep } from 'node:path';
import type { Finding } from '../diagnostics/finding.js';
import type { Edit } from '../model/edits.js';
import { editsFor } from '../source/amend.js';
import { isInside, portablePath } from '../source/paths.js';
import type { Workspace } from '../source/workspace.js';

const INSTALLED = /(^|\/)(node_modules|vendor)\//;
const GENERATED = /^\s*(?:\/\/|\/?\*+|#).*(?:@generated\b|\bdo not edit\b|toolwright-import \d)/im;
const HEADER_LENGTH = 600;

export interface Mending {
  readonly edits: readonly Edit[];
  readonly fixable: 'safe' | 'unsafe';
}

/** Gives each of the findings its final edits, if it has any that may be made. */
export function mendings(
  findings: readonly Finding[],
  root: string,
  workspace: Workspace,
): (finding: Finding) => Mending | undefined {
  const placeOf = ({ code, span }: Finding): string => JSON.stringify([code, span?.file, span?.start, span?.end]);
  // Definitions may share the text, through a spread or an alias. It changes only if that suits them all.
  const refused = new Set(findings.filter(({ amendments }) => !amendments).map(placeOf));
  const risky = new Set(findings.filter(({ isUnsafe }) => isUnsafe).map(placeOf));
  return (finding) => {
    const { amendments } = finding;
    const place = placeOf(finding);
    const edits = amendments && !refused.has(place) ? editsFor(amendments, workspace) : finding.edits;
    if (!edits?.length || !edits.every(({ span }) => isAuthors(span.file, root, workspace))) return undefined;
    return { edits, fixable: risky.has(place) ? 'unsafe' : 'safe' };
  };
}

/** A change to an installed or generated file would be lost, and could reach other projects. */
function isAuthors(file: string, root: string, workspace: Workspace): boolean {
  const real = workspace.realPath(file.replaceAll('/', sep));
  return (
    !INSTALLED.test(portablePath(root, file)) &&
    !INSTALLED.test(portablePath(workspace.realPath(root), real)) &&
    ![...workspace.hidden].some((folder) => isInside(folder, file) || isInside(folder, real)) &&
    !GENERATED.test(workspace.read(file)?.slice(0, HEADER_LENGTH) ?? '')
  );
}
