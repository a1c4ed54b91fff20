// Times `fix` against `check` on 1,000 sites in 2,000 TypeScript files: node bench/codemods.js [rounds]
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const FILES = 2000;
const SITES = 1000;
const rounds = Number(process.argv[2] ?? 5);
const bin = fileURLToPath(new URL('../packages/cli/bin/subagent-doctrine.js', import.meta.url));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'doctrine-bench-'));
const project = path.join(folder, 'project');
const meter = path.join(folder, 'meter.cjs');

const HOST = `export interface SpawnOptions {
  task: string;
}
export const spawnSubagent = (options: SpawnOptions) => process.send?.(options);
export const cowork = { spawnTask: (options: SpawnOptions) => process.send?.(options) };
export const callTool = (name: string, input: { prompt: string }) => process.send?.([name, input]);
`;
const SPAWNS = [
  ["import { spawnSubagent } from '../host.js';", 'spawnSubagent({ task })'],
  ["import { spawnSubagent } from '../host.js';\nconst options = { task: 'Sort' };", 'spawnSubagent(options)'],
  ["import { cowork } from '../host.js';", 'cowork.spawnTask({ task })'],
  ["import { callTool } from '../host.js';", "callTool('Agent', { prompt: `Review ${task}` })"],
  ["import { execFile } from 'node:child_process';", "execFile('python3', ['hermes_dispatch.py', task])"],
];

const nameOf = (index) => `part${index % 40}/module${index}`;

/** About 100 lines of ordinary code that imports an earlier module. Every other one spawns. */
function moduleText(index) {
  const [header, call] = index % 2 === 1 ? SPAWNS[(index >> 1) % SPAWNS.length] : [];
  const steps = Array.from(
    { length: 12 },
    (_, step) => `
export function step${step}(rows: { name: string; size: number }[]): string[] {
  const kept = rows.filter((row) => row.size > ${step});
  if (kept.length === 0) return earlier(rows);
  const total = kept.reduce((sum, row) => sum + row.size, 0);
  return kept.map(({ name, size }) => \`\${name}: \${size / total}\`);
}
`,
  );
  const spawn = call ? `\nexport function delegate(task: string) {\n  return ${call};\n}\n` : '';
  return `import { step0 as earlier } from '../${nameOf(index >> 1)}.js';\n${header ?? ''}\n${steps.join('')}${spawn}`;
}

function generate() {
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(project, file)), { recursive: true });
    fs.writeFileSync(path.join(project, file), text);
  };
  write('tsconfig.json', '{ "compilerOptions": { "module": "nodenext", "strict": true } }');
  write('src/host.ts', HOST);
  write(`src/${nameOf(0)}.ts`, 'export const step0 = (_rows: unknown): string[] => [];\n');
  for (let index = 1; index < FILES; index++) write(`src/${nameOf(index)}.ts`, moduleText(index));
}

function measure(args, expected) {
  const start = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, ['--require', meter, bin, ...args], {
    cwd: project,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - start) / 1000;
  assert.match(stdout, expected);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trimEnd().split('\n').at(-1));
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

try {
  fs.writeFileSync(meter, "process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())));");
  const runs = { check: [], fix: [], 'fix --no-type-check': [] };
  for (let round = 0; round < rounds; round++) {
    generate();
    runs.check.push(measure(['check'], /require-subagent-depth/));
    for (const command of ['fix', 'fix --no-type-check']) {
      generate();
      runs[command].push(measure([...command.split(' '), '--force'], new RegExp(`^Changed ${SITES} sites`)));
    }
  }
  const rows = Object.entries(runs).map(([command, all]) => [
    command,
    Object.fromEntries(Object.keys(all[0]).map((key) => [key, Number(median(all.map((run) => run[key])).toFixed(2))])),
  ]);
  const table = Object.fromEntries(rows);
  console.table(table);
  for (const [command, { seconds }] of rows.slice(1))
    console.log(`${command} takes ${(seconds / table.check.seconds).toFixed(2)} times as long as check.`);
} finally {
  fs.rmSync(folder, { recursive: true });
}
