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
