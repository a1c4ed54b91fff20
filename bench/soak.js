// A long run under `limits`, with kills at random points. Linux only. Usage: node bench/soak.js [SUBAGENTS] [SEED]
// One orchestrator runs every subagent. A second shares its memory, and gets SIGKILL again and again.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import {
  announceFanOut,
  dispatchSubagent,
  onEvent,
  runSubagent,
  updateMemory,
} from '@subagent-doctrine/runtime-asserts';

const RUNNING = 8;
const BATCH = 500;
const MAX_HEAP_GROWTH_MIB = 1;

const CHILDREN = [
  ['sh', '-c', 'sleep 0.02; echo 1'],
  ['sh', '-c', 'sleep 600 & sleep 600'],
  ['sh', '-c', 'sleep 600 & kill -KILL $$'],
  ['python3', '-c', 'open("MEMORY.md", "a").write("subagent\\n")'],
  [process.execPath, '-e', 'fs.appendFileSync("MEMORY.md", "subagent\\n"); process.kill(process.pid, "SIGKILL")'],
];

/** Park and Miller's generator. */
function seeded(seed) {
  let state = seed;
  return (below) => (state = (state * 48_271) % 2_147_483_647) % below;
}

function startSubagent(random) {
  const [kind, pause, [command, ...args]] = [random(10), random(20), CHILDREN[random(CHILDREN.length)]];
  const task = { task: 'Soak', ...(random(5) === 0 && { timeoutMs: random(30) }) };
  if (kind === 0) return dispatchSubagent(task, { command, args });
  return runSubagent(task, async (_, { signal }) => {
    await sleep(pause, undefined, { signal });
    await fs.promises.appendFile('MEMORY.md', 'subagent\n');
    if (kind !== 1) return;
    announceFanOut({ intent: 'a leaf, and a process of its own', leaves: 1 });
    await Promise.all([runSubagent({ task: 'Leaf' }, () => sleep(pause)), once(spawn('sleep', ['0.02']), 'exit')]);
  });
}

async function orchestrate(name, count, seed) {
  const random = seeded(seed);
  const say = (fact) => fs.writeSync(1, `${JSON.stringify(fact)}\n`);
  let [running, peak] = [0, 0];
  onEvent(({ type, parentId }) => {
    if (parentId === null) running += { 'subagent.spawned': 1, 'subagent.finished': -1 }[type] ?? 0;
    peak = Math.max(peak, running);
  });
  for (let first = 0; first < count; first += BATCH) {
    const kept = [];
    const batch = Array.from({ length: Math.min(BATCH, count - first) }, async (_, index) => {
      const { status, ignoredWrites } = await startSubagent(random);
      kept.push(...ignoredWrites.flatMap(({ keptAt }) => keptAt ?? []));
      const line = `${name} ${first + index}`;
      await updateMemory('MEMORY.md', (text) => `${text}${line}\n`);
      say({ line, status });
    });
    await Promise.all(batch);
    for (const copy of kept) fs.rmSync(copy, { force: true });
    globalThis.gc();
    say({ heap: process.memoryUsage().heapUsed / 2 ** 20, peak });
  }
}

function processesWith(mark) {
  const holdsMark = (pid) => {
    try {
      return ['environ', 'cmdline'].some((file) => fs.readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(mark));
    } catch {
      return false;
    }
  };
  return fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name) && holdsMark(name));
}

async function soak(count, seed) {
  const base = fs.mkdtempSync(path.join(os.tmpdir(), 'soak-'));
  const [cwd, tmp] = ['project', 'tmp'].map((name) => path.join(base, name));
  for (const folder of [cwd, tmp]) fs.mkdirSync(folder);
  const limits = { running: RUNNING, total: 2 * count, timeoutMs: 1000 };
  fs.writeFileSync(path.join(cwd, 'subagent-doctrine.json'), JSON.stringify({ limits }));

  const facts = [];
  function start(name, ownSeed) {
    const args = ['--expose-gc', fileURLToPath(import.meta.url), '--orchestrate', name, count, ownSeed];
    const env = { PATH: process.env.PATH, TMPDIR: tmp };
    const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
    createInterface(child.stdout).on('line', (line) => facts.push({ name, ...JSON.parse(line) }));
    return { child, closed: once(child, 'close') };
  }

  const random = seeded(seed);
  const steady = start('steady', seed);
  let kills = 0;
  while (steady.child.exitCode === null) {
    const victim = start(`victim-${++kills}`, seed + kills);
    await sleep(200 + random(3000));
    victim.child.kill('SIGKILL');
    await Promise.all([victim.closed, sleep(5000)]);
  }
  const [status] = await steady.closed;
  if (status !== 0) throw new Error(`The orchestrator failed. Its project is in ${cwd}`);

  const lines = fs.readFileSync(path.join(cwd, 'MEMORY.md'), 'utf8').split('\n').slice(0, -1);
  const written = new Set(lines);
  const own = facts.filter(({ name }) => name === 'steady');
  const statuses = {};
  for (const { status } of own) if (status) statuses[status] = (statuses[status] ?? 0) + 1;
  // The first half warms the compiler up.
  const heaps = own.flatMap(({ heap }) => heap ?? []);
  const [halfway, last] = [heaps[Math.floor(heaps.length / 2)], heaps.at(-1)];
  const faults = {
    'subagents with no result': count - own.filter(({ status }) => status).length,
    'updates lost': facts.filter(({ line }) => line && !written.has(line)).length,
    'lines repeated, torn or foreign': lines.length - [...written].filter((line) => /^\S+ \d+$/.test(line)).length,
    'subagents over the limit': Math.max(0, ...facts.map(({ peak = 0 }) => peak - RUNNING)),
    'processes left': processesWith(tmp).length,
    'counter files left': fs.readdirSync(tmp, { recursive: true }).length,
    'heap not flat': Number(last - halfway > MAX_HEAP_GROWTH_MIB),
  };
  console.log(`${count} subagents, seed ${seed}: ${JSON.stringify(statuses)}; ${kills} orchestrators killed`);
  console.log(`heap: ${halfway.toFixed(1)} MiB halfway, ${last.toFixed(1)} MiB at the end; ${lines.length} lines`);
  for (const [name, number] of Object.entries(faults)) console.log(`${name}: ${number}`);
  if (Object.values(faults).some(Boolean)) process.exitCode = 1;
  else fs.rmSync(base, { recursive: true });
}

const args = process.argv.slice(2);
if (args[0] === '--orchestrate') {
  await orchestrate(args[1], Number(args[2]), Number(args[3]));
} else if (args.every((arg) => /^[1-9]\d*$/.test(arg))) {
  await soak(Number(args[0] ?? 10_000), Number(args[1] ?? 1));
} else {
  console.error('Usage: node bench/soak.js [SUBAGENTS] [SEED]');
  process.exitCode = 2;
}
