// What PHP refuses when it links a class to its parents and interfaces.
import { type Fix, insert, replace, safe } from '../fixes.js';
import { type Declared, isOutline, methodsOf } from '../library.js';
import type { Method, Parameter } from '../php/ast.js';
import { type PhpClass, shortName } from '../php/declarations.js';
import { FRAMEWORK } from '../php/hierarchy.js';
import { declaredType, formatType, isSubtype, type Type } from '../php/types.js';
import type { Site } from '../site.js';
import { correction, type Flaw, suspect } from './flaw.js';

interface Conflict {
  readonly problem: string;
  /** The type at fault, which may name a class that does not exist. */
  readonly type?: Type;
  readonly fix?: Fix;
}

const VISIBILITIES = ['private', 'protected', 'public'];

/** The methods that `plugin` uses and that disagree with one that they override. */
export function refusedOverrides(
  plugin: PhpClass,
  owner: PhpClass,
  missing: ReadonlyMap<string, Flaw>,
  site: Site,
): Flaw[] {
  const { classes } = site.library.ancestry(plugin);
  // A trait's methods count as those of the class that uses it, unless `as` or `insteadof` rearranges them.
  const user =
    owner.node.kind === 'trait' ? classes.find(({ traits }) => traits.some(({ name }) => name === owner.name)) : owner;
  if (!user || (user !== owner && (user.traitRules.length > 0 || user.node.kind === 'trait'))) return [];
  const inherited = [user.parent ?? [], user.interfaces].flat().flatMap(({ name }) => site.library.find(name) ?? []);
  return methodsOf(owner).flatMap((method): Flaw[] => {
    if (user !== owner && (method.isAbstract || user.methods.has(method.name.name.toLowerCase()))) return [];
    for (const base of inherited.flatMap((each) => site.library.declarations(each, method.name.name).slice(0, 1))) {
      const conflict = conflictOf({ method, owner }, base, site);
      if (!conflict) continue;
      const causes = (conflict.type ?? []).flatMap((member) => missing.get(member) ?? []);
      if (causes.length > 0) return causes.map((cause) => ({ ...cause, reach: 'site', method: undefined }));
      const message = `\`${method.name.name}()\` cannot override the method in \`${shortName(base.owner.name)}\`: ${conflict.problem}.`;
      const hint = base.method.isFinal ? adviseOnFinal(method) : `Declare it as:\n${signatureOf(base)}`;
      return [
        {
          code: 'method-incompatible',
          message,
          hint,
          span: owner.names.span(method.name),
          ...conflict.fix,
          reach: 'site',
        },
      ];
    }
    return [];
  });
}

/** A property that is declared again must keep its type and whether it is static, and be no less visible. */
export function refusedProperties(owner: PhpClass, { library }: Site): Flaw[] {
  const declaredIn = (holder: PhpClass) =>
    holder.node.body.flatMap((member) =>
      member.kind === 'propertystatement'
        ? member.properties.map(({ name, hooks }) => ({
            name,
            hooks,
            holder,
            isStatic: member.isStatic,
            level: VISIBILITIES.indexOf(member.visibility || 'public'),
            // php-parser gives the type of `int $a, $b` to the first alone.
            type: declaredType(member.properties[0] ?? {}, holder),
          }))
        : [],
    );
  const parent = owner.parent && library.find(owner.parent.name);
  const inherited = parent ? library.ancestry(parent).classes.flatMap(declaredIn) : [];
  return declaredIn(owner).flatMap((own): Flaw[] => {
    const base = inherited.find(({ name }) => name.name === own.name.name);
    if (!base || base.level <= 0 || base.hooks?.length) return [];
    const fits = (narrow: Type, wide: Type): boolean => isSubtype(narrow, wide, library.extends) !== false;
    const isSameType =
      own.type && base.type ? fits(own.type, base.type) && fits(base.type, own.type) : own.type === base.type;
    if (isSameType && own.isStatic === base.isStatic && own.level >= base.level) return [];
    const words = [
      VISIBILITIES[base.level],
      base.isStatic && 'static',
      base.type && formatType(base.type),
      `$${own.name.name}`,
    ];
    const message = `\`$${own.name.name}\` disagrees with the property of that name in \`${shortName(base.holder.name)}\`.`;
    const hint = `Rename it, or declare it as \`${words.filter(Boolean).join(' ')}\`.`;
    return [{ code: 'php-declaration-invalid', message, hint, span: owner.names.span(own.name), reach: 'site' }];
  });
}

function adviseOnFinal({ name }: Method): string {
  return name.name === '__construct'
    ? 'Remove it. To inject services, override `create()`, call `parent::create()` and set them on its result.'
    : 'Remove or rename it.';
}

function conflictOf(own: Declared, base: Declared, site: Site): Conflict | undefined {
  const [{ method, owner }, { method: wanted }] = [own, base];
  if (wanted.visibility === 'private') return undefined;
  if (wanted.isFinal) return { problem: 'that one is final' };
  if (method.name.name.toLowerCase() === '__construct' && wanted.body) return undefined;
  if (method.isStatic !== wanted.isStatic) return { problem: `it must ${wanted.isStatic ? '' : 'not '}be static` };
  const text = site.workspace.read(owner.names.file) ?? '';
  const [has, needs] = [method.visibility || 'public', wanted.visibility || 'public'];
  if (VISIBILITIES.indexOf(has) < VISIBILITIES.indexOf(needs)) {
    const start = text.lastIndexOf(has, method.name.loc.start.offset - has.length);
    const span = { file: owner.names.file, start, end: start + has.length };
    return { problem: `it is ${has}, and must be ${needs}`, fix: start < 0 ? undefined : safe(replace(span, needs)) };
  }
  const parameters = parameterConflict(own, base, site);
  const [result, promised] = [declaredType(method, owner), declaredType(wanted, base.owner)];
  if (parameters || !promised) return parameters;
  const problem = `it must return \`${formatType(promised)}\``;
  if (result)
    return isSubtype(result, promised, site.library.extends) === false ? { problem, type: result } : undefined;
  const head = text.slice(0, method.body?.loc.start.offset ?? 0).trimEnd();
  const written = `: ${formatType(promised, (name) => owner.names.spell(name))}`;
  const isMendable = head.endsWith(')') && !promised.includes('void') && !promised.includes('&');
  return {
    problem: `${problem}, and say so`,
    fix: isMendable ? safe(insert(owner.names.file, head.length, written)) : undefined,
  };
}

function parameterConflict({ method, owner }: Declared, base: Declared, { library }: Site): Conflict | undefined {
  const rest = method.arguments.find(({ variadic }) => variadic);
  const isOptional = ({ value, variadic }: Parameter): boolean => Boolean(value) || variadic;
  for (const [index, wanted] of base.method.arguments.entries()) {
    const parameter = method.arguments[index] ?? rest;
    if (!parameter) return { problem: `it lacks the parameter \`$${wanted.name.name}\`` };
    const label = `\`$${parameter.name.name}\``;
    const [type, given] = [declaredType(parameter, owner), declaredType(wanted, base.owner) ?? ['mixed']];
    if (type && isSubtype(given, type, library.extends) === false) {
      return { problem: `${label} must accept \`${formatType(given)}\``, type };
    }
    if (parameter.byref !== wanted.byref)
      return { problem: `${label} must ${wanted.byref ? '' : 'not '}be a reference` };
    if (isOptional(wanted) && !isOptional(parameter)) return { problem: `${label} needs a default` };
  }
  const extra = method.arguments.slice(base.method.arguments.length).find((parameter) => !isOptional(parameter));
  return extra && { problem: `its extra parameter \`$${extra.name.name}\` needs a default` };
}

/** The abstract methods that nothing implements. */
export function missingMethods(plugin: PhpClass, site: Site): Flaw[] {
  const { library } = site;
  const { classes, gaps, isWhole } = library.ancestry(plugin);
  if (classes.some(({ traitRules }) => traitRules.some(({ kind }) => kind === 'traitalias'))) return [];
  const unread = gaps.filter(
    ({ name, heir }) => heir.parent?.name === name || heir.traits.some((trait) => trait.name === name),
  );
  const flaws = new Map<string, Flaw>();
  for (const [index, owner] of classes.entries()) {
    // What a class leaves abstract, only its heirs can implement. Any class may implement an interface's method.
    const mayHoldIt = ({ name, heir }: (typeof gaps)[number]): boolean =>
      owner.node.kind === 'class' ? classes.indexOf(heir) < index && !FRAMEWORK.test(name) : true;
    const isOpen = !isWhole && owner.node.kind !== 'class' && !isOutline(owner) && classes.some(isOutline);
    if (owner === plugin || isOpen || unread.some(mayHoldIt)) continue;
    for (const method of methodsOf(owner)) {
      const { name } = method.name;
      if (method.body || flaws.has(name) || library.declarations(plugin, name).some((each) => each.method.body))
        continue;
      const message = `\`${shortName(plugin.name)}\` has no \`${name}()\`, which \`${shortName(owner.name)}\` requires.`;
      const hint = `Add it:\n${signatureOf({ method, owner })}`;
      flaws.set(name, {
        code: 'method-missing',
        message,
        hint,
        span: plugin.span,
        reach: 'site',
        ...misnamed(name, plugin, site, (own) => own.name.name !== 'execute'),
      });
    }
  }
  return [...flaws.values()];
}

/** Drupal builds a plugin with `create()`, and uses the inherited one if the plugin's own is misspelt. */
export function wrongFactory(plugin: PhpClass, site: Site): Flaw[] {
  const factory = plugin.methods.get('create');
  if (!factory) {
    const slip = misnamed('create', plugin, site, ({ isStatic }) => isStatic);
    return slip ? [{ ...suspect(plugin.span, 'Drupal never calls this method.', undefined), ...slip }] : [];
  }
  const type = declaredType(factory, plugin);
  if (!type || isSubtype([plugin.name], type, site.library.extends) !== false) return [];
  const message = `\`create()\` returns the plugin, but is declared to return \`${formatType(type)}\`.`;
  return [suspect(plugin.names.span(factory.name), message, 'Declare it to return `static`.')];
}

/** A method of the plugin's own whose name is a slip for `name`. */
function misnamed(
  name: string,
  plugin: PhpClass,
  site: Site,
  fits: (method: Method) => boolean,
): Partial<Flaw> | undefined {
  const calls: string[] = site.workspace.read(plugin.span.file)?.match(/(?<=->|::)\w+/g) ?? [];
  for (const method of methodsOf(plugin).filter(fits)) {
    const written = method.name.name;
    const span = plugin.names.span(method.name);
    const isOwn = !calls.includes(written) && site.library.declarations(plugin, written).length === 1;
    const advice = isOwn ? correction(site, span, written, [name]) : undefined;
    if (advice) return { ...advice, span };
  }
  return undefined;
}

function signatureOf({ method, owner }: Declared): string {
  const parameters = method.arguments.map((parameter) => {
    const { name, value, byref, variadic } = parameter;
    const type = declaredType(parameter, owner);
    const fallback = value?.kind === 'boolean' ? String(value.value) : value?.kind === 'nullkeyword' ? 'null' : '…';
    const prefix = `${type ? `${formatType(type)} ` : ''}${byref ? '&' : ''}${variadic ? '...' : ''}`;
    return `${prefix}$${name.name}${value ? ` = ${fallback.toUpperCase()}` : ''}`;
  });
  const result = declaredType(method, owner);
  const modifiers = `${method.visibility || 'public'}${method.isStatic ? ' static' : ''}`;
  return `${modifiers} function ${method.name.name}(${parameters.join(', ')})${result ? `: ${formatType(result)}` : ''}`;
}
