/** Wednesday starts two subagents and the dispatcher. One subagent spawns and writes memory; the other behaves. */
export const MAP_PROJECT = {
  'wednesday.js': `import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { runSubagent, subagentEnv } from '@subagent-doctrine/runtime-asserts';
import { summarize, triage } from './subagents.js';

export function remember(text) {
  appendFileSync('MEMORY.md', text);
}
await runSubagent({ task: 'Summarise' }, summarize);
await runSubagent({ task: 'Triage' }, triage);
spawn('python3', ['hermes_dispatch.py'], { env: subagentEnv() });
spawnSubagent(JSON.parse(process.argv[2]));
`,
  'subagents.js': `import { fetchSections } from './research.js';
import { remember } from './wednesday.js';

export function summarize() {
  remember('Summarised');
  return fetchSections();
}
export function triage() {}
`,
  'research.js': `import { runSubagent } from '@subagent-doctrine/runtime-asserts';

export function fetchSections() {
  return runSubagent({ task: 'Read a section' }, readSection);
}
function readSection() {}
`,
};

export const HOSTILE_NAME = '<img src=x onerror=alert(1)>"]|`&%%{x}';

export const HOSTILE_PROJECT = {
  [`${HOSTILE_NAME}.js`]: `/** @subagent */
export function child() {
  spawnSubagent({ task: '</template></script><script>alert(2)</script>' });
}`,
};

/** A tool gives its child the same tool, and a reader none that spawns. Notes go to many files under one pattern. */
export const TOOL_PROJECT = {
  'subagent-doctrine.json': {
    spawners: [{ call: 'agent-kit#launch' }],
    memory: { canonical: ['MEMORY.md', '/notes'] },
    rules: { 'require-subagent-depth': 'off' },
  },
  'tools.js': `import fs from 'node:fs';
import { launch } from 'agent-kit';

const note = { name: 'take_note', parameters: {}, execute: ({ text }) => {
  fs.writeFileSync('notes/today.md', text);
  fs.appendFileSync('notes/all.md', text);
} };
const grep = { name: 'grep', parameters: {}, execute: () => [] };
export const delegate = { name: 'delegate', parameters: {}, execute: ({ task }) => start(task) };
export const read = { name: 'read_up', parameters: {}, execute: ({ url }) => launch({ url, tools: [grep] }) };

function start(task) {
  return launch({ task, tools: [delegate, note] });
}
`,
};

/** Sixty subagents that behave, and one that spawns. */
export const LARGE_PROJECT = {
  'wednesday.js': [
    "import { runSubagent } from '@subagent-doctrine/runtime-asserts';",
    ...Array.from({ length: 60 }, (_, index) => `runSubagent({ task: 'Work' }, function worker${index}() {});`),
    "runSubagent({ task: 'Lead' }, function rogue() { runSubagent({ task: 'More' }, function leaf() {}); });",
  ].join('\n'),
};
