import fs from 'node:fs';
import { expect, test } from 'vitest';
import * as limits from '../dist/limits.js';

test('the manual lists every bound with its value', () => {
  const page = fs.readFileSync(new URL('../../../docs/limits.md', import.meta.url), 'utf8');
  const rows = [...page.matchAll(/^\| `([A-Z_]+)` +\| ([\d,]+) /gm)];
  const listed = rows.map(([, name, value]) => [`MAX_${name}`, Number(value.replaceAll(',', ''))]);
  expect(Object.fromEntries(listed)).toEqual({ ...limits });
});
