import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Project, ts } from 'ts-morph';

/**
 * Lists what the declarations of the package at `root` offer, one fact a line. `A.b` is a member, `A(0)` a parameter,
 * `A()` a result and `A<0>` a type argument. Each member of a union is a fact of its own, so a wider type only adds lines.
 * A type is referred to by name if `isNamed` says so. Any other is spelt out, so its name and its file do not matter.
 */
export function typeFacts(root, isNamed) {
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const entries = Object.keys(exports)
    .filter((subpath) => exports[subpath].types)
    .map((subpath) => [`toolwright${subpath.slice(1)}`, join(root, exports[subpath].types)]);
  const project = new Project({
    compilerOptions: {
      strict: true,
      module: ts.ModuleKind.NodeNext,
      moduleResolution: ts.ModuleResolutionKind.NodeNext,
      lib: ['lib.es2023.d.ts'],
      types: ['node'],
      typeRoots: [join(root, 'node_modules/@types')],
    },
  });
  project.addSourceFilesAtPaths(entries.map(([, file]) => file));
  const program = project.getProgram().compilerObject;
  const checker = program.getTypeChecker();
  const exported = entries.flatMap(([entry, file]) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))).map((symbol) => ({
      path: `${entry} ${symbol.name}`,
      name: symbol.name,
      symbol: symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
    })),
  );
  const names = new Map(
    exported
      .filter(({ path, symbol }) => symbol.flags & ts.SymbolFlags.Type && isNamed(path))
      .map(({ symbol, name }) => [symbol, name]),
  );
  const isForeign = (symbol) =>
    symbol?.declarations?.some((node) => node.getSourceFile().fileName.includes('/node_modules/'));
  const facts = new Set();

  function describe(type, path, parents) {
    const next = (inner, step) => describe(inner, path + step, [...parents, type]);
    const add = (fact) => void facts.add(`${path}: ${fact}`);
    if (parents.includes(type)) return add('recursive');
    if (type.isUnion()) return type.types.map((member) => next(member, ''));
    if (type.flags & ts.TypeFlags.Instantiable) {
      add('generic');
      // A type parameter admits its constraint, and a conditional type either of its branches.
      const bound = type.isTypeParameter() && type.getConstraint();
      const { node } = type.root ?? {};
      const branches = node ? [node.trueType, node.falseType].map((branch) => checker.getTypeFromTypeNode(branch)) : [];
      return (bound ? [bound] : branches).map((inner) => next(inner, ''));
    }
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return add(checker.typeToString(type));

    const isConstructor = type.getConstructSignatures().length > 0;
    const released = parents.length > 0 && !isConstructor && (names.get(type.aliasSymbol) ?? names.get(type.symbol));
    // What a user's function is handed may grow into a subtype. signature.test.ts checks what users build themselves.
    const declared = parents.length > 0 && !released && type.symbol && checker.getDeclaredTypeOfSymbol(type.symbol);
    for (const base of (declared?.isClassOrInterface?.() && checker.getBaseTypes(declared)) || [])
      if (names.has(base.symbol)) add(names.get(base.symbol));
    const foreign = isForeign(type.symbol) && !type.symbol.name.startsWith('__') && type.symbol.name;
    if (released || foreign || checker.isTupleType(type)) {
      add(released || (foreign || 'Array').replace('ReadonlyArray', 'Array'));
      if (released || !/^(Array|ReadonlyArray|Promise|)$/.test(foreign || '')) return;
      return checker.getTypeArguments(type).map((argument, index) => next(argument, `<${index}>`));
    }
    for (const member of checker.getPropertiesOfType(type)) {
      if (/^(__@|__#|#|prototype$)/.test(member.name) || isForeign(member)) continue;
      next(checker.getTypeOfSymbol(member), `.${member.name}`);
    }
    for (const index of checker.getIndexInfosOfType(type)) next(index.type, '[key]');
    for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
      for (const [index, parameter] of signature.parameters.entries()) {
        next(checker.getTypeOfSymbol(parameter), `(${index})`);
      }
      next(signature.getReturnType(), '()');
    }
  }

  for (const { path, symbol } of exported) {
    if (symbol.flags & ts.SymbolFlags.Type) {
      facts.add(`${path} is a type`);
      describe(checker.getDeclaredTypeOfSymbol(symbol), path, []);
    }
    if (symbol.flags & ts.SymbolFlags.Value) {
      facts.add(`${path} is a value`);
      describe(checker.getTypeOfSymbol(symbol), path, []);
    }
  }
  return [...facts].sort();
}
