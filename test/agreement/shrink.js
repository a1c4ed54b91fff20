// Reduces many disagreements to a few small programs.
import path from 'node:path';
import fc from 'fast-check';
import { disagreementOf } from './compare.js';
import { programOf } from './program.js';
import { recipes, shapesOf } from './recipes.js';

/** `failures` come from `fc.sample(recipes, sampling)`, and `index` is the place in that sample. */
export async function reproductionsOf(failures, sampling, sandbox) {
  const kinds = [];
  for (const { recipe, index, disagreement } of failures) {
    const shapes = shapesOf(recipe);
    // Shrinking is slow, so a program that holds all the shapes of a known kind is counted under it.
    const known = kinds.find(
      (kind) => kind.disagreement === disagreement && kind.shapes.every((shape) => shapes.includes(shape)),
    );
    if (known) {
      known.count++;
      continue;
    }
    const agrees = fc.asyncProperty(recipes, async (smaller) => {
      const program = programOf(smaller);
      return disagreementOf(program, await sandbox.observe(program)) !== disagreement;
    });
    const { counterexample } = await fc.check(agrees, { ...sampling, path: String(index), numRuns: 1 });
    const smallest = counterexample?.[0] ?? recipe;
    kinds.push({ disagreement, shapes: shapesOf(smallest), program: programOf(smallest), count: 1 });
  }
  const texts = [];
  for (const kind of kinds) texts.push(describe(kind, await sandbox.observe(kind.program)));
  return texts;
}

function describe({ disagreement, shapes, program, count }, { analysis, run }) {
  return [
    `${disagreement}, in ${count} of the programs (${shapes.join('; ')})`,
    ...Object.entries(program.files).map(([name, text]) => `// ${name}\n${text.trimEnd()}`),
    ...analysis.findings.map(({ file, line, rule, problem }) => `${path.basename(file)}:${line} ${rule}: ${problem}`),
    ...analysis.errors.map(({ message }) => message),
    ...(run.crash === undefined ? [] : [run.crash]),
  ].join('\n');
}
