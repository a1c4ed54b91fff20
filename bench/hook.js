// Times one call of the plugin's hook against `node -e 0`: node bench/hook.js [rounds]
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const rounds = Number(process.argv[2] ?? 100);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'doctrine-bench-'));
fs.cpSync(fileURLToPath(new URL('../packages/adapters/plugin', import.meta.url)), folder, { recursive: true });

function forgetBytecode() {
  const caches = fs.readdirSync(path.join(folder, 'dist')).filter((name) => name.endsWith('.cache'));
  for (const name of caches) fs.rmSync(path.join(folder, 'dist', name));
}

function write(file, text) {
  fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
  fs.writeFileSync(path.join(folder, file), text);
}

write('session/subagents/agent-scout.meta.json', '{ "spawnDepth": 1 }');
write('plain/MEMORY.md', '');
write('configured/MEMORY.md', '');
write('configured/subagent-doctrine.json', '{ "depth": { "maxLeaves": 3 } }');

const CALLS = [
  ["orchestrator's Write", undefined, 'Write', { file_path: 'MEMORY.md' }, /^\{\}/],
  ["orchestrator's Agent", undefined, 'Agent', { prompt: 'Look.' }, /subagent_depth: 2/],
  ["subagent's Write, denied", 'scout', 'Write', { file_path: 'MEMORY.md' }, /MEMORY_WRITE/],
  ["subagent's Bash, a read", 'scout', 'Bash', { command: 'grep -n tide MEMORY.md | head -3' }, /^\{\}/],
  ["subagent's Bash, denied", 'scout', 'Bash', { command: 'echo x | tee -a MEMORY.md' }, /MEMORY_WRITE/],
  ["subagent's Agent, a leaf", 'scout', 'Agent', { prompt: 'fan_out_intent: two parts' }, /subagent_depth: 3/],
];

const SETTINGS = [
  ['no config', 'plain'],
  ['with a config', 'configured'],
  ['first call after install', 'configured', forgetBytecode],
];

function time(args, input, expected) {
  const start = performance.now();
  const { stdout } = spawnSync(process.execPath, args, { input, env: {}, encoding: 'utf8' });
  const elapsed = performance.now() - start;
  assert.match(stdout, expected);
  return elapsed;
}

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

const rows = {};
for (const [name, agent_id, tool_name, tool_input, expected] of CALLS) {
  for (const [setting, project, prepare] of SETTINGS) {
    const [bare, hooked] = [[], []];
    // In turns, so that a change in the machine's load falls on both.
    for (let round = 0; round < rounds; round++) {
      const input = JSON.stringify({
        hook_event_name: 'PreToolUse',
        session_id: `${setting}-${round}`,
        transcript_path: path.join(folder, 'session.jsonl'),
        cwd: path.join(folder, project),
        agent_id,
        tool_name,
        tool_input,
      });
      bare.push(time(['-e', '0'], '', /^$/));
      prepare?.();
      hooked.push(time([path.join(folder, 'hook.cjs')], input, expected));
    }
    const ratio = (median(hooked) / median(bare)).toFixed(2);
    (rows[name] ??= {})[setting] = `${median(hooked).toFixed(0)} / ${median(bare).toFixed(0)} ms = ${ratio}x`;
  }
}
fs.rmSync(folder, { recursive: true });
console.log(`Median of ${rounds}, hook / node -e 0. Node ${process.version}, ${os.cpus()[0].model}`);
console.table(rows);
