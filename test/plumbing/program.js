// Makes a program from a seed. A lane leads from one call, through pieces of plumbing, to one deed. Several lanes run
// side by side through the same pieces: some break a rule, some are harmless, and one is the orchestrator's own.
import { seeded } from '../support/random.js';
import { SourceFile } from '../support/source-file.js';
import { DEEDS, HARMLESS, SPAWN, WRITE } from './deeds.js';
import { lay, SHARING } from './lay.js';
import { Linker } from './linker.js';
import { PIECES } from './pieces/index.js';

/**
 * `calls` has an entry for each lane: the `place` of its call, the `input` that only this call passes, the
 * `rule` of its deed, its `pieces`, and its `path`, which is each line that carries it. A place is "file:line".
 */
export function programOf(seed) {
  const random = seeded(seed);
  const format = random.pick(['esm', 'cjs', 'ts']);
  const sources = [];
  const draft = {
    random,
    linker: new Linker(),
    pieces: Object.keys(PIECES).filter((name) => format === 'ts' || !PIECES[name].isTyped),
    newFile: (folder, stem) => new SourceFile(sources, folder, format, stem),
  };
  const lanes = random.shuffle(random.pick([[1], [1], [1, 2]]).flatMap((number) => route(draft, number)));
  const main = start(draft, lanes, [...sources]);

  const files = Object.fromEntries(sources.map(({ name, text }) => [name, text]));
  const placeOf = ({ file, index }) => file.placeOf(index);
  const calls = lanes.map(({ call, lines, input, rule, pieces, isOrchestrator }) => ({
    place: placeOf(call),
    path: [call, ...lines].map(placeOf),
    input,
    rule,
    pieces,
    isOrchestrator,
  }));
  return { seed, files, main: main.name, calls };
}

/** What a run of the program should give. */
export const planOf = ({ calls }) => calls.map(({ rule }) => (rule ? [rule] : []));

/** Lanes that pass through the same pieces, built from the deeds outwards. */
function route(draft, number) {
  const { random, linker, newFile } = draft;
  const violation = () => ({ rule: random.pick([SPAWN, SPAWN, WRITE]) });
  const pairs = Array.from({ length: random.pick([1, 1, 2, 3]) }, () => [violation(), {}]);
  const roles = random.shuffle([...pairs.flat(), { rule: SPAWN, isOrchestrator: true }]);
  // A write outside the orchestrator's module is reported whoever reaches it, which would say nothing of the calls.
  const isWriting = roles.some(({ rule }) => rule === WRITE);
  const file = newFile(isWriting ? 'wednesday' : 'lib', `deeds${number}`);

  let lanes = roles.map((role, index) => {
    const next = `deed${number}${index}`;
    const deed = random.pick(DEEDS[role.rule] ?? HARMLESS)(file);
    return { ...role, next, pieces: [], lines: linker.add(file, `function ${next}(input) { return ${deed}; }`) };
  });
  const length = random.pick([1, 2, 2, 3, 3, 3, 4]);
  for (let step = 1; step <= length; step++) lanes = extend(draft, lanes, `${number}${step}`);
  return lanes;
}

/** Puts one more piece in front of the lanes. */
function extend(draft, lanes, id) {
  const { random, linker, newFile } = draft;
  const name = random.pick(draft.pieces);
  const nexts = lanes[0].use ? functionsOf(draft, lanes, id) : lanes.map(({ next }) => ({ next, lines: [] }));

  const files = {};
  let file;
  for (const part of ['library', 'store', 'fill'].filter((each) => PIECES[name][each])) {
    if (!file || random.chance(0.75)) file = newFile('lib', `${part}${id}`);
    files[part] = file;
  }
  const sharing = random.pick(SHARING);
  const laid = lay(PIECES[name], { id, nexts: nexts.map(({ next }) => next), sharing, files, linker });
  return lanes.map((lane, index) => ({
    ...lane,
    use: laid[index].use,
    pieces: [name, ...lane.pieces],
    lines: [...lane.lines, ...nexts[index].lines, ...laid[index].lines],
  }));
}

/** For each lane, a function that uses its outermost piece. */
function functionsOf({ random, linker, newFile }, lanes, id) {
  const bodies = lanes.map(({ use }) => `{ ${use('input')} }`);
  if (random.chance(0.2)) return bodies.map((body) => ({ next: `async (input) => ${body}`, lines: [] }));
  const file = newFile('lib', `steps${id}`);
  return bodies.map((body, index) => {
    const next = `step${id}${index}`;
    const code = random.pick([`async function ${next}(input) ${body}`, `const ${next} = async (input) => ${body};`]);
    return { next, lines: linker.add(file, code) };
  });
}

/** Writes the entry point and the orchestrator, and gives each lane its `input` and its `call`. */
function start({ random, linker, newFile }, lanes, plumbing) {
  const [worker, main] = [newFile('subagents', 'worker'), newFile('wednesday', 'main')];
  const isTagged = random.chance(0.5);
  for (const file of plumbing) main.importForEffect(main.specifierOf(file));

  linker.add(worker, `${isTagged ? '/** @subagent */\n' : ''}async function work() {`);
  linker.add(main, 'async function main() {');
  for (const [index, lane] of lanes.entries()) {
    lane.input = `job ${index}`;
    [lane.call] = linker.add(lane.isOrchestrator ? main : worker, `  ${lane.use(`'${lane.input}'`)}`);
  }
  worker.add('}');
  linker.add(main, `  await ${isTagged ? 'work()' : `${main.runtime('runSubagent')}({ task: 'Work' }, work)`};\n}`);
  main.exportNamed(['main']);
  return main;
}
