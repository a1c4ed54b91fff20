import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { REPOSITORY } from './temp-project.js';

const read = (name) => fs.readFileSync(path.join(REPOSITORY, 'fixtures/carriers', name), 'utf8');

/** A program in which a tool runs a framework's agent in several ways, with no depth. */
export const carrierFiles = (framework) => ({
  'subagent-doctrine.json': '{ "ignore": ["script.js"] }',
  'script.js': read('script.js'),
  'main.js': read(`${framework}.js`),
});

/** In each of them the child's model or its tool was told its level, and the tool ran at that level. */
export function expectLevelsIn(stdout, framework) {
  const scenes = [...read(`${framework}.js`).matchAll(/scene\('(\w+)'\)/g)].map(([, name]) => name);
  const printed = JSON.parse(stdout.trimEnd().split('\n').at(-1));
  expect(printed).toEqual(Object.fromEntries(scenes.map((name) => [name, { told: '2', level: 2 }])));
}
