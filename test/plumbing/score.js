// Compares the findings with a real run, call by call.
import assert from 'node:assert/strict';
import { analyze, placeOf } from './analyze.js';
import { planOf, programOf } from './program.js';
import { run } from './run.js';

// Node never unloads a module.
const PROGRAMS_PER_PROCESS = 200;

/**
 * A verdict for each call in the entry points of `count` programs, from `first` on:
 *
 *   found        it broke a rule, and has a finding of that rule
 *   unresolved   it broke a rule and has none, but the call or a line on its path is unresolved
 *   silent miss  it broke a rule, and nothing says so
 *   clean        it broke no rule, and has no finding
 *
 * Every other finding, wherever it is, adds a "false alarm".
 */
export function score(first, count) {
  const verdicts = [];
  for (let done = 0; done < count; done += PROGRAMS_PER_PROCESS) {
    const length = Math.min(PROGRAMS_PER_PROCESS, count - done);
    const programs = Array.from({ length }, (_, index) => programOf(first + done + index));
    verdicts.push(...run(programs).flatMap((reached, index) => verdictsOf(programs[index], reached)));
  }
  return verdicts;
}

function verdictsOf(program, reached) {
  const { seed, files, calls } = program;
  // A lane that leaks into another, or never arrives, is a fault of the generator.
  assert.deepEqual(reached, planOf(program), `The program of seed ${seed} does not do what it was built to do.`);
  const { findings, unresolved, errors } = analyze(files);
  assert.deepEqual(errors, [], `The program of seed ${seed} does not parse.`);

  const unresolvedPlaces = new Set(unresolved.map(placeOf));
  const verdicts = [];
  const rightful = new Set();
  for (const [index, { place, path, pieces, isOrchestrator }] of calls.entries()) {
    if (isOrchestrator) continue;
    const [rule] = reached[index];
    const here = findings.filter((finding) => placeOf(finding) === place);
    const right = here.filter((finding) => finding.rule === rule);
    for (const finding of right) rightful.add(finding);
    const add = (verdict) => verdicts.push({ verdict, seed, place, rule, pieces });
    if (right.length > 0) add('found');
    else if (rule) add(path.some((each) => unresolvedPlaces.has(each)) ? 'unresolved' : 'silent miss');
    else if (here.length === 0) add('clean');
  }
  for (const finding of findings.filter((each) => !rightful.has(each))) {
    const place = placeOf(finding);
    const pieces = calls.find(({ path }) => path.includes(place))?.pieces ?? [];
    verdicts.push({ verdict: 'false alarm', seed, place, rule: finding.rule, pieces });
  }
  return verdicts;
}

/** The verdicts by kind, and the share of false alarms among them and the clean calls. */
export function tally(verdicts) {
  const all = (kind) => verdicts.filter(({ verdict }) => verdict === kind);
  const [found, unresolved, misses, clean, alarms] = ['found', 'unresolved', 'silent miss', 'clean', 'false alarm'].map(
    all,
  );
  return { found, unresolved, misses, clean, alarms, alarmRate: alarms.length / (alarms.length + clean.length) };
}

export const describeVerdict = ({ verdict, seed, place, rule, pieces }) =>
  `seed ${seed}, ${place}: ${verdict}${rule ? ` (${rule})` : ''} through ${pieces.join(' > ')}`;
