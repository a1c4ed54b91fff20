import { Lines } from '@subagent-doctrine/analyzer';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const LINE_END = /\r\n|[\n\r\u2028\u2029]/;

test('every offset has the line and column that ESLint gives it, in whatever order they are asked', () => {
  const pieces = fc.array(fc.constantFrom('a', ' ', '🌊', '\n', '\r\n', '\r ', '\u2028', '\u2029'));
  fc.assert(
    fc.property(pieces, fc.array(fc.nat()), (parts, picks) => {
      const lines = new Lines(parts.join(''));
      for (const count of [...picks.map((pick) => pick % (parts.length + 1)), parts.length]) {
        const before = parts.slice(0, count).join('');
        const above = before.split(LINE_END);
        expect(lines.positionOf(before.length)).toEqual({ line: above.length, column: above.at(-1).length + 1 });
      }
      expect(lines.all()).toEqual(parts.join('').split(LINE_END));
    }),
    { seed: 1, numRuns: 500 },
  );
});
