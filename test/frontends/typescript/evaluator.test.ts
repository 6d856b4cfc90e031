import { join } from 'node:path';
import { expect, test } from 'vitest';
import ts from '../../../generator/frontends/typescript/compiler.js';
import { Evaluator } from '../../../generator/frontends/typescript/evaluate/evaluator.js';
import { toJson } from '../../../generator/frontends/typescript/evaluate/to-json.js';
import { Programs } from '../../../generator/frontends/typescript/program.js';
import { forEachDescendant } from '../../../generator/frontends/typescript/syntax.js';
import { Workspace } from '../../../generator/source/workspace.js';
import { createProject } from '../../support/project.js';

const SOURCE = `const UNITS = ['m']; UNITS.push('km');
export async function start(server: any, options: { more: boolean }) {
  await server.connect();
  const names = UNITS.map((unit) => unit.toUpperCase());
  const shape: any = { names };
  shape.count = names.length;
  const grown = ['a'];
  if (options.more) grown.push('b');
  server.use(() => probe(shape));
  probe(grown);
  for (const unit of UNITS) probe(unit);
}`;

test('an expression inside a function is worked out from its local constants, and not from its parameters', async () => {
  const { root } = createProject({ 'server.ts': SOURCE });
  const programs = new Programs(root, { types: [], lib: ['lib.es5.d.ts'] }, new Workspace());
  const program = programs.create([join(root, 'server.ts')]);
  const file = program.getSourceFile(join(root, 'server.ts'));
  program.getTypeChecker();
  const probes = [];
  forEachDescendant(file, (node) => {
    if (ts.isCallExpression(node) && node.expression.getText() === 'probe') probes.unshift(node.arguments[0]);
  });
  const evaluator = new Evaluator(program, programs);
  const results = await evaluator.read(file, () =>
    probes.map((node) => {
      let cause;
      const report = ({ span }) => (cause = SOURCE.slice(span.start, span.end));
      return toJson(evaluator.evaluate(node), node, report) ?? cause;
    }),
  );
  expect(results).toEqual([{ names: ['M', 'KM'], count: 2 }, 'options', 'unit']);
});
