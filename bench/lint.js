// Times `check` and the ESLint plugin beside their peers: node bench/lint.js [--rounds N] [--only REGEX] [project...]
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createProject, PROJECT_NAMES } from './lint/projects.js';

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const JOB = here('lint/job.js');
const CRUISER = here('peers/node_modules/dependency-cruiser/bin/dependency-cruise.mjs');
const CRUISER_RULES = {
  forbidden: [{ name: 'reach', from: { path: 'step7|executor' }, to: { path: 'step16|emory', reachable: true } }],
  options: { doNotFollow: { path: 'node_modules' } },
};
/** A tool that is slower than this runs once. */
const SLOW_SECONDS = 20;
/** One that is slower than this is stopped, and shown as Infinity. */
const LIMIT_SECONDS = 300;

const TOOLS = {
  'oxc parse': [JOB, 'oxc'],
  'ts.createSourceFile': [JOB, 'typescript'],
  check: [here('../packages/cli/bin/subagent-doctrine.js'), 'check', '--format', 'json'],
  'dependency-cruiser': [CRUISER, '--config', 'cruiser.json', '--output-type', 'null', 'src'],
  'ESLint, no rules': [JOB, 'eslint', 'no rules'],
  'ESLint, six rules': [JOB, 'eslint', 'six rules'],
  'ESLint, typed rule': [JOB, 'eslint', 'typed rule'],
  'ESLint, import-x no-cycle': [JOB, 'eslint', 'import-x no-cycle'],
};

const { values, positionals } = parseArgs({
  options: { rounds: { type: 'string', default: '3' }, only: { type: 'string', default: '' } },
  allowPositionals: true,
});
const isWanted = (name) => new RegExp(values.only).test(name);
const percentile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * share)];

function run(args, cwd) {
  const start = performance.now();
  const flags = [
    '--require',
    here('lint/peak-memory.cjs'),
    ...(args[0] === JOB || args[0] === CRUISER ? ['--max-old-space-size=12000'] : []),
  ];
  const { status, output, error } = spawnSync(process.execPath, [...flags, ...args], {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    maxBuffer: 2 ** 28,
    timeout: LIMIT_SECONDS * 1000,
  });
  if (error?.code === 'ETIMEDOUT') return { seconds: Infinity, megabytes: NaN };
  const [, stdout, stderr, kilobytes] = output;
  // Findings give `check` status 1.
  assert(status === 0 || (args === TOOLS.check && status === 1), `${args.join(' ')} failed:\n${stderr}`);
  return { seconds: (performance.now() - start) / 1000, megabytes: Number(kilobytes) / 1024, stdout };
}

function measure(name, scratch) {
  const root = path.join(scratch, name);
  const files = createProject(name, root);
  fs.writeFileSync(path.join(root, 'cruiser.json'), JSON.stringify(CRUISER_RULES));
  const runs = new Map(
    Object.keys(TOOLS)
      .filter(isWanted)
      .map((tool) => [tool, []]),
  );
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const [tool, results] of runs) if (!(results[0]?.seconds > SLOW_SECONDS)) results.push(run(TOOLS[tool], root));
  }

  console.log(`\n${name}: ${files.length} files`);
  const rows = [...runs].map(([tool, results]) => {
    const median = (key) =>
      percentile(
        results.map((result) => result[key]),
        0.5,
      );
    return [
      tool,
      { seconds: Number(median('seconds').toFixed(2)), MB: Math.round(median('megabytes')), runs: results.length },
    ];
  });
  console.table(Object.fromEntries(rows));
  if (runs.has('check')) console.log('check saw', JSON.parse(runs.get('check')[0].stdout).summary);
  if (!isWanted('edits')) return;
  for (const kind of ['a log line', 'a function']) {
    const added = JSON.parse(run([JOB, 'edits', kind], root).stdout);
    const [median, high] = [0.5, 0.95].map((share) => percentile(added, share).toFixed(0));
    console.log(`after ${kind}, a re-lint gains ${median} ms at the median and ${high} ms at the 95th percentile`);
  }
}

if (!fs.existsSync(CRUISER)) execFileSync('npm', ['ci'], { cwd: here('peers'), stdio: 'inherit' });
console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}`);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'doctrine-bench-'));
try {
  for (const name of positionals.length > 0 ? positionals : PROJECT_NAMES) measure(name, scratch);
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
