// How a subagent announces leaves, and the loops that start them.

const announce = (file, plan) => `${file.runtime('announceFanOut')}(${plan});`;
const plan = (leaves, intent = 'One leaf for each part') =>
  `{ intent: '${intent}'${leaves ? `, leaves: ${leaves}` : ''} }`;

/** `leaves` is 0 where the announcement names no number. */
export const ANNOUNCEMENTS = {
  direct: { write: (file, leaves) => announce(file, plan(leaves)) },
  'plan in a constant': {
    write(file, leaves) {
      file.add(`const PLAN = ${plan(leaves)};`);
      return announce(file, 'PLAN');
    },
  },
  'by a helper': {
    write(file, leaves) {
      file.add(`function declare(plan) { ${announce(file, 'plan')} }`);
      return `declare(${plan(leaves)});`;
    },
  },
  'raised afterwards': { write: (file, leaves) => `${announce(file, plan(leaves))} ${announce(file, plan(5))}` },
  'empty intent': { write: (file, leaves) => announce(file, plan(leaves, '')), isEmpty: true },
  skipped: { write: (file, leaves) => `if (!Date.now()) ${announce(file, plan(leaves))}`, isSkipped: true },
};

const list = (count) => JSON.stringify(Array.from({ length: count }, (_, index) => index));
// The analyzer cannot know how long this is.
const opaque = (count) => `process.env.HARBOUR_NAME.padEnd(${count}).split('')`;
const loop = (write, more) => ({ write, runs: (count) => count, ...more });

/** `runs` is how often the action is tried. `isOpen` marks a loop with no visible bound. */
export const LOOPS = {
  'one after another': loop((act, count) => `await ${act}; `.repeat(count)),
  counted: loop((act, count) => `for (let i = 0; i < ${count}; i++) await ${act};`),
  inclusive: loop((act, count) => `const LAST = ${count}; for (let i = 1; i <= LAST; i += 1) await ${act};`),
  'over a literal': loop((act, count) => `for (const part of ${list(count)}) await ${act};`),
  mapped: loop(
    (act, count) => `const parts = ${list(count)}; await Promise.allSettled(parts.map(async () => ${act}));`,
  ),
  sliced: loop((act, count) => `for (const part of ${opaque(9)}.slice(0, ${count})) await ${act};`),
  'Array.from': loop((act, count) => `await Promise.allSettled(Array.from({ length: ${count} }, async () => ${act}));`),
  'Math.min': loop((act, count) => `for (let i = 0; i < Math.min(${opaque(9)}.length, ${count}); i++) await ${act};`),
  'either branch': loop(
    (act, count) => `if (Date.now()) { ${`await ${act}; `.repeat(count)}} else { ${`await ${act}; `.repeat(count)}}`,
  ),
  nested: loop((act, count) => `for (const side of [0, 1]) for (const part of ${list(count)}) await ${act};`, {
    runs: (count) => 2 * count,
  }),
  'one more after': loop((act, count) => `for (const part of ${list(count)}) await ${act}; await ${act};`, {
    runs: (count) => count + 1,
  }),
  'grown list': loop(
    (act, count) => `const parts = [0]; parts.push(...${opaque(count)}); for (const part of parts) await ${act};`,
    {
      runs: (count) => count + 1,
      isOpen: true,
    },
  ),
  'counter set back': loop(
    (act, count) => `let spare = ${count}; for (let i = 0; i < 1; i++) { await ${act}; if (--spare) i--; }`,
    { isOpen: true },
  ),
  'unknown list': loop((act, count) => `for (const part of ${opaque(count)}) await ${act};`, { isOpen: true }),
  while: loop((act, count) => `const queue = ${opaque(count)}; while (queue.pop()) await ${act};`, { isOpen: true }),
  'while it can': loop(
    (act, count, file) =>
      `for (const part of ${opaque(count)}) { if (!${file.runtime('canSpawn')}()) break; await ${act}; }`,
    { isGuarded: true },
  ),
};
