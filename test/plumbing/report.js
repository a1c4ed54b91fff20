// Scores many programs, or writes one out:
//   npm run test:plumbing -- --count 200 --seed 5000
//   npm run test:plumbing -- --seed 17 --write ../seed-17
import { parseArgs } from 'node:util';
import { writeFiles } from '../support/write-files.js';
import { programOf } from './program.js';
import { describeVerdict, score, tally } from './score.js';

const EXAMPLES = 12;

const { values } = parseArgs({
  options: {
    count: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    write: { type: 'string' },
  },
});
const [seed, count] = [Number(values.seed), Number(values.count)];
if (!Number.isInteger(seed) || !Number.isInteger(count) || count < 1)
  throw new Error('--seed takes a whole number, and --count a positive one.');

if (values.write) write(values.write);
else report();

/** The folder has the marks of a fixture, so it can become one. */
function write(folder) {
  const verdicts = score(seed, 1);
  const violations = verdicts.filter(({ verdict, rule }) => rule && verdict !== 'false alarm');
  const marked = Object.entries(programOf(seed).files).map(([name, text]) => {
    const lines = text.split('\n').map((line, index) => {
      const violation = violations.find(({ place }) => place === `${name}:${index + 1}`);
      return violation ? `${line} // expect: ${violation.rule}` : line;
    });
    return [name, lines.join('\n')];
  });
  writeFiles(folder, { ...Object.fromEntries(marked), 'subagent-doctrine.json': '{}\n' });
  for (const verdict of verdicts) console.log(describeVerdict(verdict));
}

function report() {
  const verdicts = score(seed, count);
  const { found, unresolved, misses, clean, alarms, alarmRate } = tally(verdicts);
  for (const [title, some] of Object.entries({
    'Silent misses': misses,
    'False alarms': alarms,
    Unresolved: unresolved,
  }))
    if (some.length > 0) console.log(`${title}\n${explain(some, verdicts)}\n`);
  console.log(`${count} programs from seed ${seed}
found          ${found.length}
unresolved     ${unresolved.length}
silent misses  ${misses.length}
clean          ${clean.length}
false alarms   ${alarms.length} (${(100 * alarmRate).toFixed(2)}%)`);
  if (misses.length > 0 || alarmRate >= 0.01) process.exitCode = 1;
}

/** The pieces that most often lead to these verdicts, each with its shortest example. */
function explain(some, verdicts) {
  const through = (list, piece) => list.filter(({ pieces }) => pieces.includes(piece));
  const shortestFirst = some.toSorted((a, b) => a.pieces.length - b.pieces.length);
  return [...new Set(some.flatMap(({ pieces }) => pieces))]
    .map((piece) => ({ piece, bad: through(shortestFirst, piece), total: through(verdicts, piece).length }))
    .sort((a, b) => b.bad.length / b.total - a.bad.length / a.total)
    .slice(0, EXAMPLES)
    .map(({ piece, bad, total }) => `  ${piece}: ${bad.length} of ${total} calls\n    ${describeVerdict(bad[0])}`)
    .join('\n');
}
