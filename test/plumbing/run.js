// Runs programs with Node, to learn what each of their calls really does.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { writeFiles } from '../support/write-files.js';
import { SPAWN, WRITE } from './deeds.js';

const RUNNER = fileURLToPath(new URL('runner.js', import.meta.url));
const SPAWNER =
  "async ({ task }, body) => { require('node:fs').appendFileSync('spawns.log', task + '\\n'); await body?.(); }";
const STUBS = {
  'node_modules/agent-host/index.js': `exports.spawnSubagent = ${SPAWNER};\nexports.cowork = { spawnTask: ${SPAWNER} };`,
  'node_modules/@subagent-doctrine/runtime-asserts/index.js': `exports.runSubagent = ${SPAWNER};\nexports.nextDepth = () => 2;`,
};

const builtName = (name) => name.replace(/\.mts$/, '.mjs');
const build = ([name, text]) => [
  builtName(name),
  name.endsWith('.mts') ? ts.transpile(text, { target: 'es2022', module: 'esnext' }) : text,
];

/** For each program, and each of its calls, the rules whose deed the call reached. */
export function run(programs) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'plumbing-')));
  try {
    writeFiles(root, STUBS);
    const mains = programs.map(({ seed, files, main }) => {
      writeFiles(path.join(root, `seed-${seed}`), Object.fromEntries(Object.entries(files).map(build)));
      return path.join(root, `seed-${seed}`, builtName(main));
    });
    const records = execFileSync(process.execPath, [RUNNER], { input: mains.join('\n'), encoding: 'utf8' }).split('\n');
    return programs.map(({ calls }, index) => {
      const { spawned, written } = JSON.parse(records[index]);
      const reachedBy = { [SPAWN]: spawned, [WRITE]: written };
      return calls.map(({ input }) => [SPAWN, WRITE].filter((rule) => reachedBy[rule].includes(input)));
    });
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}
