// The analyzer judges generated programs, whose truth comes from running them. `npm run test:plumbing` is the long run.
import { beforeAll, expect, test } from 'vitest';
import { describeVerdict, score, tally } from './plumbing/score.js';

let result;

beforeAll(() => {
  result = tally(score(1, 100));
});

test('no violation is missed in silence', () => {
  expect(result.misses.map(describeVerdict)).toEqual([]);
});

test('under 1% of the harmless calls raise an alarm', () => {
  expect(result.alarmRate, result.alarms.map(describeVerdict).join('\n')).toBeLessThan(0.01);
});

// Without this, an analyzer that gives up on every call would pass.
test('nine in ten violations are found, not merely unresolved', () => {
  const { found, unresolved, misses } = result;
  const share = found.length / (found.length + unresolved.length + misses.length);
  expect(share, unresolved.map(describeVerdict).join('\n')).toBeGreaterThan(0.9);
});
