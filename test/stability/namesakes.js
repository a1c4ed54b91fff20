// Adds files that nothing imports. Their methods spawn, and are named like the methods that the project calls.
import { nodesOf } from './syntax.js';

export const NAMESAKES = 'unrelated/';

// Enough to pass a threshold on how common a name is.
const FILES = 18;
const METHODS_PER_FILE = 6;

const RUNTIME = "import { runSubagent } from '@subagent-doctrine/runtime-asserts';";
const method = (name) => `${name}(task) { return runSubagent({ task }, () => 1); }`;
const calls = (owner, names) => names.map((name) => `${owner}.${name}('Tidy');`).join('\n');

const SHAPES = [
  (names) => `class Other {\n${names.map(method).join('\n')}\n}\n${calls('new Other()', names)}`,
  (names) => `export const other = {\n${names.map(method).join(',\n')}\n};\n${calls('other', names)}`,
  (names) =>
    `export class Unused {\n${names.map(method).join('\n')}\n}\nexport function poke(any) {\n${calls('any', names)}\n}`,
];

export function addNamesakes(files, random) {
  const callees = Object.entries(files).flatMap(([name, text]) => nodesOf(name, text).map(({ node }) => node.callee));
  const methods = callees.filter((callee) => callee?.property?.type === 'Identifier' && !callee.computed);
  const names = [...new Set(methods.map(({ property }) => property.name))];
  const added = Array.from({ length: FILES }, (_, index) => [
    `${NAMESAKES}other${index}.mjs`,
    `${RUNTIME}\n${random.pick(SHAPES)(random.shuffle(names).slice(0, METHODS_PER_FILE))}\n`,
  ]);
  return { ...Object.fromEntries(added), ...files };
}
