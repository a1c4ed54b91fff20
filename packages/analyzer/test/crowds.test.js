// A finding does not depend on how many similar objects or callers there are.
import { expect, test } from 'vitest';
import { analyze, brief, RUNTIME } from './in-memory.js';

const HEAD = `${RUNTIME} import fs from 'node:fs'; import { spawnSubagent } from 'agents';
const delegate = () => runSubagent({ task: 'x' }, () => 1);`;

/** Each is given `times`, which repeats a piece of code. The last line is the only one that may be reported. */
const CROWDS = {
  'steps from one factory': [
    (times) => `const step = (go) => ({ go }); const steps = [${times('step(() => 0),')} step(delegate)];
      /** @subagent */ export function work() { for (const one of steps) one.go(); }`,
    'no-nested-spawn',
  ],
  'instances of one class': [
    (times) => `class Step { constructor(go) { this.go = go; } run() { this.go(); } }
      export function main() { ${times('new Step(() => 0).run();')} new Step(delegate).run(); }
      /** @subagent */ export function work() { new Step(() => 0).run(); }`,
  ],
  'spawning callers of one helper': [
    (times) => `const retry = (attempt) => attempt(); export function main() { ${times('retry(() => delegate());')} }
      /** @subagent */ export function work() { retry(() => 0); }`,
  ],
  'stores, of which one writes': [
    (times) => `class Disk { save(file) { fs.writeFileSync(file, ''); } } class Void { save() {} }
      for (const store of [${times('new Void(),')} new Disk()]) store.save('MEMORY.md');`,
    'no-canonical-memory-write',
  ],
  'dependencies, of which one is a spawner': [
    (times) => `${times('start({ go() {} });')} start({ go: spawnSubagent });
      function start(deps) { deps.go({ task: 'x' }); }`,
    'require-subagent-depth',
  ],
  'providers, of which one gives a spawning function': [
    (times) => `const providers = [${times('() => () => 0,')} () => delegate];
      /** @subagent */ export function work() { for (const provide of providers) provide()(); }`,
    'no-nested-spawn',
  ],
  'options that one helper completes': [
    (times) => `function complete(job) { job.subagent_depth = 2; }
      ${times("{ const job = { task: 'x' }; complete(job); spawnSubagent(job); }")}`,
  ],
};

test.each(Object.entries(CROWDS))('%s', (_, [write, rule]) => {
  for (const count of [1, 9, 150]) {
    const source = `${HEAD}\n${write((code) => code.repeat(count))}`;
    const { findings, unresolved } = analyze({ 'a.js': source });
    expect(findings.map(brief)).toEqual(rule ? [`a.js:${source.split('\n').length} ${rule}`] : []);
    expect(unresolved).toEqual([]);
  }
});
