// Guards around an action, real and ineffective. `stops` lists the levels at which the action is never reached,
// for code that has announced nothing. `only` is the kind of action that a guard is meant for, and `asserts` marks
// one that calls assertCanSpawn(). `write` gets the action, the file, and the path or the contract.

const guard = (stops, write, more) => ({ stops, write, ...more });
const CHILDREN = [2, 3];
const spawns = { only: 'spawn' };
const asserts = { ...spawns, asserts: true };
const depth = (file) => `${file.runtime('currentDepth')}()`;
const canSpawn = (file) => `${file.runtime('canSpawn')}()`;
const assertCanSpawn = (file) => `${file.runtime('assertCanSpawn')}();`;

export const GUARDS = {
  none: guard([], (act) => `await ${act};`),

  'depth branch': guard(CHILDREN, (act, file) => `if (${depth(file)} < 2) await ${act};`),
  'depth return': guard(CHILDREN, (act, file) => `if (${depth(file)} >= 2) return; await ${act};`),
  'depth throw': guard(
    CHILDREN,
    (act, file) => `if (${depth(file)} !== 1) throw new RangeError('too deep'); await ${act};`,
  ),
  'depth else': guard(CHILDREN, (act, file) => `if (1 < ${depth(file)}) String(1); else await ${act};`),
  'depth ternary': guard(CHILDREN, (act, file) => `await (${depth(file)} === 1 ? ${act} : null);`),
  'depth or': guard(CHILDREN, (act, file) => `await (${depth(file)} > 1 || ${act});`),
  'depth switch': guard(CHILDREN, (act, file) => `switch (${depth(file)}) { case 1: await ${act}; break; default: }`),
  'depth in a constant': guard(
    CHILDREN,
    (act, file) => `const level = ${depth(file)}, LIMIT = 2; if (level + 1 > LIMIT) return; await ${act};`,
  ),
  'depth in a flag': guard(CHILDREN, (act, file) => `const isChild = ${depth(file)} > 1; if (!isChild) await ${act};`),
  'depth and more': guard(CHILDREN, (act, file) => `if (Date.now() && ${depth(file)} <= 1) await ${act};`),
  'depth variable': guard(CHILDREN, (act) => `if (Number(process.env.SUBAGENT_DEPTH ?? 1) < 2) await ${act};`, {
    needsProcess: true,
  }),

  'depth key': guard(CHILDREN, (act, file, contract) => `if (${contract}.subagent_depth < 2) await ${act};`, spawns),
  'canSpawn branch': guard(CHILDREN, (act, file) => `if (${canSpawn(file)}) await ${act};`, spawns),
  'canSpawn return': guard(CHILDREN, (act, file) => `if (!${canSpawn(file)}) return; await ${act};`, spawns),
  'canSpawn and': guard(CHILDREN, (act, file) => `await (${canSpawn(file)} && ${act});`, spawns),
  assertCanSpawn: guard(CHILDREN, (act, file) => `${assertCanSpawn(file)} await ${act};`, asserts),
  configured: guard(
    CHILDREN,
    (act, file) => {
      file.add(
        `function enforceLimit() { if (String(${depth(file)}).match(/[2-9]/)) throw new RangeError('too deep'); }`,
      );
      return `enforceLimit(); await ${act};`;
    },
    { ...spawns, config: { guards: ['**/*#enforceLimit'] } },
  ),
  assertCanWrite: guard(CHILDREN, (act, file, path) => `${file.runtime('assertCanWrite')}(${path}); await ${act};`, {
    only: 'write',
  }),

  'off by one': guard([3], (act, file) => `if (${depth(file)} > 2) return; await ${act};`),
  'level 2 alone': guard([2], (act, file) => `if (${depth(file)} !== 2) await ${act};`),
  inverted: guard([1], (act, file) => `if (${depth(file)} < 2) return; await ${act};`),
  'only notes it': guard([], (act, file) => `if (${depth(file)} >= 2) String('too deep'); await ${act};`),
  'depth or more': guard([], (act, file) => `if (${depth(file)} < 2 || Date.now()) await ${act};`),
  'too late': guard([], (act, file) => `await ${act}; if (${depth(file)} >= 2) return;`),
  'returns from a callback': guard(
    [],
    (act, file) => `[1].forEach(() => { if (${depth(file)} >= 2) return; }); await ${act};`,
  ),
  'falls through': guard([], (act, file) => `switch (${depth(file)}) { case 2: String(2); default: await ${act}; }`),
  'in finally': guard([], (act, file) => `try { if (${depth(file)} >= 2) return; } finally { await ${act}; }`),
  'depth key off by one': guard(
    [3],
    (act, file, contract) => `if (${contract}.subagent_depth <= 2) await ${act};`,
    spawns,
  ),
  'canSpawn ignored': guard([], (act, file) => `${canSpawn(file)}; await ${act};`, spawns),
  'canSpawn inverted': guard([1], (act, file) => `if (!${canSpawn(file)}) await ${act};`, spawns),
  'assertion caught': guard([], (act, file) => `try { ${assertCanSpawn(file)} } catch {} await ${act};`, asserts),
  'assertion skipped': guard([], (act, file) => `if (!Date.now()) ${assertCanSpawn(file)} await ${act};`, spawns),
  'assertion never called': guard(
    [],
    (act, file) => `const check = () => { ${assertCanSpawn(file)} }; await ${act};`,
    spawns,
  ),
  'assertion on another path': guard(
    [],
    (act, file) => `${file.runtime('assertCanWrite')}('seed.txt'); await ${act};`,
    {
      only: 'write',
    },
  ),
};
