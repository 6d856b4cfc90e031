// Bundles code that depends on where it is. Each pass may show more of it, so passes go on until one shows nothing new.
import { readFileSync, statSync } from 'node:fs';
import type { BuildFailure } from 'esbuild';
import type { Finding } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import type { BuiltFile } from '../dist.js';
import type { BundlePlan, Program } from '../plan.js';
import { type ProjectCode, projectCode } from '../project-code.js';
import { filesOfPackage, installedName, type PackageTree } from './package-tree.js';
import { rewriting } from './rewrite.js';
import { Shipment } from './shipment.js';
import { Survey } from './survey.js';

export interface Traced {
  readonly codes: readonly ProjectCode[];
  /** By their path under dist/. */
  readonly files: ReadonlyMap<string, BuiltFile>;
  readonly findings: readonly Finding[];
}

type Pass = readonly PromiseSettledResult<ProjectCode>[];

export async function trace(plan: BundlePlan, firstPass: Pass): Promise<Traced> {
  const survey = new Survey(plan);
  const brokenScripts = new Map<string, string>();
  let [pass, programs] = [firstPass, plan.programs];
  let shipment = new Shipment(plan, survey, brokenScripts);
  for (;;) {
    const before = survey.size + brokenScripts.size;
    for (const [index, result] of pass.entries()) {
      if (result.status === 'fulfilled') {
        survey.addInputs(result.value.inputs);
        continue;
      }
      const { errors = [] } = result.reason as Partial<BuildFailure>;
      const { size } = survey;
      survey.addFailures(errors);
      const { kind, module } = programs[index] as Program;
      if (kind === 'script' && survey.size === size) brokenScripts.set(module, errors[0]?.text ?? 'esbuild failed');
    }
    // An addon of the project's own fails the first pass, and only needs the plugin.
    const needsPlugin = pass === firstPass && pass.some(({ status }) => status === 'rejected');
    if (survey.size + brokenScripts.size === before && !needsPlugin) break;
    shipment = new Shipment(plan, survey, brokenScripts);
    const scripts = Array.from(shipment.scripts, ([file, module]): Program => ({ kind: 'script', file, module }));
    programs = [...plan.programs, ...scripts];
    pass = await Promise.allSettled(programs.map((each) => projectCode(plan, each, rewriting(each, survey, shipment))));
  }
  const codes = pass.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
  const sources = [...shipment.files, ...[...shipment.tree.placed.values()].flatMap(filesOfPackage)];
  const files = sources.map(([name, file]): [string, BuiltFile] => [
    name,
    { bytes: readFileSync(file), isExecutable: (statSync(file).mode & 0o100) !== 0 },
  ]);
  return {
    codes,
    files: new Map(files),
    findings: [...shipment.findings, ...checkPackages(plan, survey, shipment.tree)],
  };
}

function checkPackages({ otherPlatforms }: BundlePlan, survey: Survey, tree: PackageTree): Finding[] {
  const finding = (root: string, problem: string): Finding => ({
    code: 'package-not-portable',
    message: `${quoted(installedName(root))} ${problem}`,
    span: survey.importOf(root),
  });
  const placed = otherPlatforms.length > 0 ? [...tree.placed.values()] : [];
  const foreign = [...survey.packages].flatMap((root) => {
    const names = placed.flatMap((each) => (each.root === root ? filesOfPackage(each) : [])).map(([name]) => name);
    const addons = names.filter((name) => name.endsWith('.node'));
    const lacking = otherPlatforms.filter((platform) => addons.length > 0 && !addons.some(isAddonFor(platform)));
    return lacking.map((platform) => finding(root, `has a native addon, and none for ${platform} is installed.`));
  });
  const linked = tree.linked.map(({ name, root }) =>
    finding(root, `depends on ${quoted(name)}, which is a linked folder and is not copied to dist/.`),
  );
  return [...foreign, ...linked];
}

/** Packages spell platforms in many ways, but all name the system, the processor and musl. */
function isAddonFor(platform: string): (name: string) => boolean {
  const [system = '', processor = ''] = platform.split('-');
  return (name) =>
    name.includes(system) &&
    name.split(/[^a-z\d]/).includes(processor) &&
    name.includes('musl') === platform.includes('musl');
}
