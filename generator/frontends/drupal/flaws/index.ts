import { join } from 'node:path';
import type { Finding } from '../../../diagnostics/finding.js';
import { isInside } from '../../../source/paths.js';
import { exportedFolders } from '../bridge-configs.js';
import { PLUGIN_TYPES } from '../drupal-api.js';
import { isOutline, methodsOf } from '../library.js';
import { type PhpClass, shortName } from '../php/declarations.js';
import { FRAMEWORK } from '../php/hierarchy.js';
import { walk } from '../php/walk.js';
import type { Plugin } from '../plugins.js';
import type { Site } from '../site.js';
import { refusedArguments } from './attribute.js';
import { missingClasses } from './class-names.js';
import type { Flaw } from './flaw.js';
import { missingMethods, refusedOverrides, refusedProperties, wrongFactory } from './inheritance.js';
import { undefinedConstants, undefinedMembers } from './lookups.js';
import { refusedDeclarations } from './members.js';
import { missingReturn, wrongReturns } from './returns.js';
import { toolApiFlaws } from './typed-data.js';
import { undeclaredArguments, undefinedVariables } from './variables.js';

interface ClassFlaws {
  readonly missing: ReadonlyMap<string, Flaw>;
  readonly all: readonly Flaw[];
}

/** The codes under which the evaluator reports a value that it could not work out. */
const LACKS_VALUE = new Set(['definition-invalid', 'value-not-static']);
const IN_DOUBT = new Set(['enabled-unknown', 'access-unknown']);

/** Gathers the mistakes in plugins' PHP that would stop Drupal from finding, building or running them. */
export class Flaws {
  readonly #ofClasses = new Map<PhpClass, ClassFlaws>();
  readonly #found: Flaw[] = [];

  /** The text of the site's `core.extension.yml`, which lists the installed modules. */
  readonly #installed: string | undefined;

  constructor(private readonly site: Site) {
    const lists = exportedFolders(site).map((folder) => site.workspace.read(join(folder, 'core.extension.yml')));
    this.#installed = lists.find((text) => text !== undefined);
  }

  /** A plugin has a path if it is served. A mistake that breaks only a tool which nobody can call is a warning. */
  inspect(plugins: ReadonlyMap<Plugin, string | undefined>): void {
    const { library } = this.site;
    // Drupal loads all of a module's plugins of one kind together.
    const groupOf = ({ kind, module }: Plugin): string => `${kind} ${module?.name}`;
    const served = new Set([...plugins].flatMap(([plugin, path]) => (path === undefined ? [] : groupOf(plugin))));
    for (const [plugin, path] of plugins) {
      const isLoaded = served.has(groupOf(plugin)) || this.#isInstalled(plugin);
      for (const flaw of this.#ofPlugin(plugin)) {
        const { reach, method } = flaw;
        const runs = !method || library.declarations(plugin.declaration, method.name.name)[0]?.method === method;
        const isError = (reach === 'site' && isLoaded) || (reach === 'tool' && runs && path !== undefined);
        this.#found.push({ ...flaw, entry: path, severity: isError ? 'error' : 'warning' });
      }
    }
  }

  /** The flaws and the front end's other findings, with each cause once. */
  mergedWith(others: readonly Finding[]): Finding[] {
    const placeOf = ({ span }: Pick<Finding, 'span'>): string => `${span?.start} ${span?.file}`;
    const identify = (finding: Finding): string => `${placeOf(finding)} ${finding.message}`;
    // Plugins share base classes, and of two equal findings the first is kept.
    const flaws = this.#found.toSorted(
      (left, right) => Number(right.severity === 'error') - Number(left.severity === 'error'),
    );
    const causes = new Map(
      flaws.toReversed().flatMap((flaw) => (flaw.echoes ?? []).map((span) => [placeOf({ span }), flaw])),
    );
    // A definition that lacks a value must fail the build, so its cause takes over the code that `rules` cannot lower.
    const fixedCodes = new Map<string, Finding['code']>();
    const kept = others.filter((finding) => {
      const cause = causes.get(placeOf(finding));
      if (!cause) return true;
      if (LACKS_VALUE.has(finding.code)) fixedCodes.set(identify(cause), finding.code);
      return !LACKS_VALUE.has(finding.code) && !(IN_DOUBT.has(finding.code) && cause.severity === 'error');
    });
    const told = new Set(kept.map(identify));
    const isNew = (flaw: Flaw): boolean =>
      !told.has(identify(flaw)) && !(flaw.isFromEvaluator && causes.has(placeOf(flaw)));
    const findings = flaws.filter(isNew).map(({ reach, method, echoes, isFromEvaluator, ...finding }): Finding => {
      const code = fixedCodes.get(identify(finding));
      return code ? { ...finding, code, severity: 'error' } : finding;
    });
    return [...kept, ...findings];
  }

  /** Whether the site has the plugin's module and manager. A guess must not stop a project that serves other tools. */
  #isInstalled({ kind, module }: Plugin): boolean {
    const installed = this.#installed;
    if (installed === undefined) return this.site.config.upstreams.length === 0;
    return [module?.name, kind === 'native' ? 'mcp_server' : 'tool'].every((name) => installed.includes(` ${name}:`));
  }

  #ofPlugin(plugin: Plugin): Flaw[] {
    const { site } = this;
    const { declaration, kind } = plugin;
    const { classes, gaps } = site.library.ancestry(declaration);
    // The outline describes 2.x.
    const hasSignatures =
      kind === 'toolApi' ||
      !site.composer.release(plugin.module?.directory ?? site.config.root).isFirst ||
      !classes.some(isOutline);
    const own = classes.filter((each) => each === declaration || this.#isUsers(each));
    const flaws = own.flatMap((owner) => {
      const { all, missing } = this.#ofClass(owner);
      return hasSignatures ? [...all, ...refusedOverrides(declaration, owner, missing, site)] : all;
    });
    // A framework's class or interface that was not found does not make it a tool.
    const isKnown = gaps.every(({ name }) => FRAMEWORK.test(name));
    if (kind === 'toolApi' && isKnown && !classes.some(({ name }) => name.startsWith('Drupal\\tool\\Tool\\'))) {
      const message = `\`${shortName(declaration.name)}\` does not extend \`ToolBase\`.`;
      const hint = `Add \`use ${PLUGIN_TYPES.toolApi.base};\` and \`extends ToolBase\`.`;
      const isFatal = !declaration.parent && walk(declaration.node).some(({ node }) => node.kind === 'parentreference');
      flaws.push({
        code: 'php-declaration-invalid',
        message,
        hint,
        span: declaration.span,
        reach: isFatal ? 'site' : 'tool',
      });
    }
    return [
      ...flaws,
      ...missingMethods(declaration, site),
      ...wrongFactory(declaration, site),
      ...refusedArguments(plugin, site),
      ...(kind === 'toolApi' ? toolApiFlaws(plugin, site) : []),
      ...undeclaredArguments(plugin, site),
    ];
  }

  /** Whether the class is under the sources, and is no part of the frameworks that a whole site has there too. */
  #isUsers({ name, span }: PhpClass): boolean {
    const isFramework = /^Drupal\\(Core|Component|tool|mcp_server)\\/.test(name) || !name.startsWith('Drupal\\');
    return !isFramework && this.site.config.sources.some(({ path }) => isInside(path, span.file));
  }

  #ofClass(owner: PhpClass): ClassFlaws {
    const known = this.#ofClasses.get(owner);
    if (known) return known;
    const { site } = this;
    const missing = missingClasses(owner, site);
    const inBodies = methodsOf(owner).flatMap((method) => [
      ...undefinedVariables(method, owner),
      ...undefinedMembers(method, owner, site),
      ...wrongReturns(method, owner, site),
      ...missingReturn(method, owner),
    ]);
    const all = [
      ...missing.values(),
      ...refusedDeclarations(owner, site),
      ...refusedProperties(owner, site),
      ...undefinedConstants(owner),
      ...inBodies,
    ];
    this.#ofClasses.set(owner, { missing, all });
    return { missing, all };
  }
}
