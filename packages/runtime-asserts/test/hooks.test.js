import fs from 'node:fs';
import { findPolicy } from '@subagent-doctrine/policy';
import { expect, test } from 'vitest';
import { changesBetween, snapshotMemory } from '../dist/hooks.js';
import { makeProject } from './project.js';

test('two snapshots of memory differ in what was made, changed and removed', () => {
  const { root } = makeProject({ config: { memory: { also: [{ root: '../brain' }] } } });
  const before = snapshotMemory(findPolicy(root));
  for (const folder of ['team', '../brain']) fs.mkdirSync(`${root}/${folder}`);
  for (const name of ['MEMORY.md', 'notes.txt', 'team/MEMORY.md', '../brain/MEMORY.md'])
    fs.appendFileSync(`${root}/${name}`, 'x');
  fs.rmSync(`${root}/lessons/a.md`);
  const changed = changesBetween(before, snapshotMemory(findPolicy(root)));
  expect(changed.map((file) => file.split('/').slice(-2).join('/'))).toEqual([
    'brain/MEMORY.md',
    'my project/MEMORY.md',
    'lessons/a.md',
    'team/MEMORY.md',
  ]);
});
