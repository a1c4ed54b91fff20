// What the runtime guard costs, beside unguarded Node in the same run.
// Usage: node bench/runtime.js [fs|lessons|start|memory|log|trace]
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const require = createRequire(import.meta.url);
const REGISTER = require.resolve('@subagent-doctrine/runtime-asserts/register');
const RUNTIME = require.resolve('@subagent-doctrine/runtime-asserts');
const CLI = fileURLToPath(new URL('../packages/cli/bin/subagent-doctrine.js', import.meta.url));
const TEXT = 'x'.repeat(1024);
const ROUNDS = 201;
const CALLS = 40;
const LESSONS = 1000;
const LESSON_ROUNDS = 21;
const STARTS = 61;
const SUBAGENTS = 100_000;
const EVENTS = 100_000;
const TRACES = 5;

const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Both sides take turns, and the ratio is the median of the pairs, so a busy machine slows both alike. */
async function compare(name, rounds, unit, plain, guarded) {
  const pairs = [];
  for (let round = 0; round < rounds; round++) {
    const [first, second] = round % 2 ? [plain, guarded] : [guarded, plain];
    const times = [await first(), await second()];
    pairs.push(round % 2 ? times : times.reverse());
  }
  const [before, after] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])).toFixed(1));
  const ratio = median(pairs.map(([a, b]) => b / a)).toFixed(2);
  console.log(`${name.padEnd(58)} ${before.padStart(7)} ${after.padStart(7)} ${unit}  ${ratio}x`);
}

async function measureFs() {
  const functions = () => ({ sync: { ...fs }, promises: { ...fs.promises } });
  const unguarded = functions();
  require(REGISTER);
  const patched = functions();
  const { runSubagent } = require(RUNTIME);

  const repeat = (call) => () => {
    for (let count = 0; count < CALLS; count++) call();
  };
  const repeatAsync = (call) => async () => {
    for (let count = 0; count < CALLS; count++) await call();
  };
  const descriptor = fs.openSync('log.txt', 'w');
  const reads = {
    'readFileSync, text': repeat(() => fs.readFileSync('MEMORY.md', 'utf8')),
    'readFileSync, Buffer': repeat(() => fs.readFileSync('MEMORY.md')),
    'promises.readFile': repeatAsync(() => fs.promises.readFile('MEMORY.md')),
  };
  const writes = {
    writeFileSync: repeat(() => fs.writeFileSync('notes.txt', TEXT)),
    'promises.writeFile': repeatAsync(() => fs.promises.writeFile('notes.txt', TEXT)),
    appendFileSync: repeat(() => fs.appendFileSync('appended.txt', 'line\n')),
    'writeSync to an open file': repeat(() => fs.writeSync(descriptor, TEXT, 0)),
  };
  const memoryWrite = { 'writeFileSync to memory': repeat(() => fs.writeFileSync('MEMORY.md', TEXT)) };

  // Node's functions call each other through the module, so the whole module is swapped.
  const using = ({ sync, promises }, batch) => {
    return async () => {
      for (const [name, value] of Object.entries(sync)) if (fs[name] !== value) fs[name] = value;
      Object.assign(fs.promises, promises);
      return ((await timed(batch)) * 1000) / CALLS;
    };
  };
  async function measure(who, batches) {
    for (const [name, batch] of Object.entries(batches)) {
      await compare(`${who}: ${name}`, ROUNDS, 'µs', using(unguarded, batch), using(patched, batch));
    }
  }

  await measure('Wednesday', { ...writes, ...memoryWrite });
  const { error } = await runSubagent({ task: 'Measure' }, () => measure('subagent', { ...reads, ...writes }));
  if (error) throw new Error(error.message);
  const waiting = new AbortController();
  const running = runSubagent({ task: 'Wait', signal: waiting.signal }, () => new Promise(() => undefined));
  await measure('Wednesday, a subagent running', { ...writes, ...memoryWrite });
  waiting.abort();
  await running;
}

/** Here "plain" is guarded too, with no subagent running. */
async function measureLessons() {
  const { commitMemory, runSubagent } = require(RUNTIME);
  await runSubagent({ task: 'Install the guard' }, () => undefined);
  const ways = {
    writeFileSync: (file) => fs.writeFileSync(file, TEXT),
    'promises.writeFile': (file) => fs.promises.writeFile(file, TEXT),
    'a draft and renameSync': (file) => {
      fs.writeFileSync(`${file}.draft`, TEXT);
      fs.renameSync(`${file}.draft`, file);
    },
  };
  for (const [name, write] of Object.entries(ways)) {
    const writeAll = async () => {
      for (let count = 0; count < LESSONS; count++) await write(`lessons/${count}.md`);
    };
    const round = (isRunning) => async () => {
      fs.rmSync('lessons', { recursive: true, force: true });
      fs.mkdirSync('lessons');
      let release;
      const running = isRunning && runSubagent({ task: 'Wait' }, () => new Promise((resolve) => (release = resolve)));
      const milliseconds = await timed(() => commitMemory(writeAll));
      release?.();
      await running;
      return milliseconds;
    };
    await compare(`${LESSONS} lessons, a subagent running: ${name}`, LESSON_ROUNDS, 'ms', round(false), round(true));
  }
}

async function measureStart() {
  fs.writeFileSync('empty.cjs', '');
  const start = (flags, env) => () =>
    timed(() => {
      const { status, stderr } = spawnSync(process.execPath, [...flags, 'empty.cjs'], { env });
      if (status !== 0) throw new Error(String(stderr));
    });
  // Some variables, such as NODE_EXTRA_CA_CERTS, slow every start and would flatter the ratio.
  const env = { PATH: process.env.PATH };
  const withRegister = start(['--require', REGISTER], env);
  await compare('process start: register', STARTS, 'ms', start([], env), withRegister);
  fs.writeFileSync('subagent-doctrine.json', '{ "depth": { "maxLeaves": 3 } }');
  await compare('process start: register and a config file', STARTS, 'ms', start([], env), withRegister);
  const script = `JSON.stringify(require(${JSON.stringify(RUNTIME)}).subagentEnv())`;
  const childEnv = JSON.parse(spawnSync(process.execPath, ['-p', script], { env }).stdout);
  await compare(
    'process start: a child, which inherits that config',
    STARTS,
    'ms',
    start([], env),
    start([], childEnv),
  );
}

async function measureMemory() {
  const { onEvent, runSubagent } = require(RUNTIME);
  onEvent(() => undefined);
  const heaps = [];
  const milliseconds = await timed(async () => {
    for (let count = 1; count <= SUBAGENTS; count++) {
      await runSubagent({ task: 'Count', context: { count } }, ({ context }) => context.count);
      if (count % (SUBAGENTS / 5) !== 0) continue;
      globalThis.gc();
      heaps.push((process.memoryUsage().heapUsed / 2 ** 20).toFixed(2));
    }
  });
  console.log(`heap after each ${SUBAGENTS / 5} subagents: ${heaps.join(', ')} MiB`);
  console.log(`one subagent in process: ${((milliseconds * 1000) / SUBAGENTS).toFixed(0)} µs`);
}

/** Here "plain" has "log": false. Both sides share one process, since two differ by more than the log costs. */
async function measureLog() {
  const { runSubagent } = require(RUNTIME);
  const { config } = require(path.join(RUNTIME, '../bundle/runtime.js')).policy();
  const batch = (log) => async () => {
    config.log = log;
    const before = process.cpuUsage();
    for (let count = 0; count < CALLS; count++) await runSubagent({ task: 'Count', name: 'counter' }, () => count);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / CALLS;
  };
  await compare('the log, for an empty subagent in process: CPU time', ROUNDS, 'µs', batch(false), batch(true));
}

/** Here "plain" has half of the events, so a cost that is linear gives at most 2x. */
async function measureTrace() {
  const { runSubagent } = require(RUNTIME);
  for (let count = 0; count < EVENTS / 2; count++) await runSubagent({ task: 'Count', name: 'counter' }, () => count);
  const log = '_infra/temp/events.jsonl';
  const lines = fs.readFileSync(log, 'utf8').split('\n');
  fs.mkdirSync(path.dirname(`half/${log}`), { recursive: true });
  fs.writeFileSync(`half/${log}`, lines.slice(0, EVENTS / 2).join('\n'));
  fs.writeFileSync('peak.cjs', "process.on('exit', () => console.error(process.resourceUsage().maxRSS / 1024));");

  for (const format of ['text', 'json', 'html']) {
    const args = ['--require', path.resolve('peak.cjs'), CLI, 'trace', '--format', format];
    const peak = (cwd) => () => {
      const { status, stderr } = spawnSync(process.execPath, args, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
      if (status !== 0) throw new Error(String(stderr));
      return Number(stderr);
    };
    const time = (cwd) => () => timed(peak(cwd));
    await compare(`trace of ${EVENTS} events, ${format}: time`, TRACES, 'ms', time('half'), time('.'));
    await compare(`trace of ${EVENTS} events, ${format}: peak memory`, TRACES, 'MiB', peak('half'), peak('.'));
  }
}

function runInOwnProject(part) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'bench-'));
  for (const name of ['MEMORY.md', 'scratchpad.md', 'runtime_state.json']) fs.writeFileSync(path.join(cwd, name), TEXT);
  const args = ['--expose-gc', fileURLToPath(import.meta.url), '--here', part];
  const { status } = spawnSync(process.execPath, args, { cwd, stdio: 'inherit' });
  fs.rmSync(cwd, { recursive: true });
  if (status !== 0) process.exitCode = 1;
}

const PARTS = {
  fs: measureFs,
  lessons: measureLessons,
  start: measureStart,
  memory: measureMemory,
  log: measureLog,
  trace: measureTrace,
};
const args = process.argv.slice(2);
if (args[0] === '--here') {
  await PARTS[args[1]]();
} else if (args.every((part) => part in PARTS)) {
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}`);
  console.log(`${''.padEnd(58)}   plain guarded`);
  (args.length > 0 ? args : Object.keys(PARTS)).forEach(runInOwnProject);
} else {
  console.error('Usage: node bench/runtime.js [fs|lessons|start|memory|log|trace]');
  process.exitCode = 2;
}
