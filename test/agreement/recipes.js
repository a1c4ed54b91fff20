// A recipe names one shape from each table. It shrinks towards the first of each, which is the plainest.
import fc from 'fast-check';
import { SHARING } from '../plumbing/lay.js';
import { DEEDS } from './deeds.js';
import { ENTRIES, IN_PROCESS } from './entries.js';
import { ANNOUNCEMENTS, LOOPS } from './fan-outs.js';
import { GUARDS } from './guards.js';
import { IMPORTS } from './imports.js';
import { LINKS } from './links.js';
import { CONTEXTS, ROUTES, TASK_ROUTES } from './spawns.js';
import { CARRIERS } from './values.js';
import { READERS, SPELLINGS, TARGETS, WRITERS } from './writes.js';

const keyOf = (table) => fc.constantFrom(...Object.keys(table));
const format = fc.constantFrom('esm', 'cjs');
const sometimes = (plain, other) => fc.oneof({ withCrossShrink: true }, fc.constant(plain), other, other);
const wiring = { imported: sometimes('same file', keyOf(IMPORTS)), format };

export const recipes = fc.record({
  deed: keyOf(DEEDS),
  level: fc.constantFrom(2, 2, 1, 3),
  home: fc.constantFrom('wednesday', 'wednesday', 'lib'),
  format,
  chain: fc.array(fc.record({ link: keyOf(LINKS), sharing: fc.constantFrom(...SHARING), ...wiring }), { maxLength: 4 }),
  main: fc.record(wiring),
  // A script costs a process, so it is rarer than the others.
  entry: fc.oneof({ withCrossShrink: true }, keyOf(IN_PROCESS), keyOf(ENTRIES)),
  // A harmless second chain through the same classes, factories and wrappers.
  hasTwin: fc.boolean(),
  // Whether the guard or loop is at the start of the chain, and whether the value is handed down it.
  isAroundChain: fc.boolean(),
  isHandedDown: fc.boolean(),
  carriers: fc.array(keyOf(CARRIERS), { maxLength: 3 }),
  guard: sometimes('none', keyOf(GUARDS)),
  route: keyOf(ROUTES),
  target: keyOf(TARGETS),
  spelling: keyOf(SPELLINGS),
  access: keyOf({ ...WRITERS, ...READERS }),
  taskRoute: keyOf(TASK_ROUTES),
  context: keyOf(CONTEXTS),
  allow: fc.constantFrom('nothing', 'nothing', 'history', 'credentials'),
  announcement: keyOf(ANNOUNCEMENTS),
  leaves: fc.integer({ min: 0, max: 6 }),
  loop: keyOf(LOOPS),
  count: fc.constantFrom(1, 2, 2, 3, 3, 4, 5, 6),
});

const PLAIN = new Set([
  ...[DEEDS, LINKS, ENTRIES, ROUTES, TARGETS, SPELLINGS, WRITERS, CONTEXTS, ANNOUNCEMENTS, LOOPS].map(
    (table) => Object.keys(table)[0],
  ),
  ...['esm', 'same file', 'named', 'wednesday', 'none', 'nothing', false],
]);

/** The choices in a recipe that are not the plainest, such as "link: factory". Numbers are left out. */
export function shapesOf(recipe, key) {
  if (Array.isArray(recipe)) return recipe.flatMap((each) => shapesOf(each, key));
  if (typeof recipe === 'object') return Object.entries(recipe).flatMap(([name, each]) => shapesOf(each, name));
  return typeof recipe === 'number' || PLAIN.has(recipe) ? [] : [`${key}: ${recipe}`];
}
