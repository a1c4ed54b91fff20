// A temporary project in which programs are analysed and run. The runtime fixes its root at first use, so all of
// them share one root, each in a folder of its own.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Project } from '@subagent-doctrine/analyzer';
import { inlinePolicy } from '@subagent-doctrine/policy';
import { REPOSITORY } from '../support/temp-project.js';
import { writeFiles } from '../support/write-files.js';
import { TARGETS } from './writes.js';

// Node never unloads a module.
const PROGRAMS_PER_PROCESS = 500;

const SETTING = {
  'subagent-doctrine.json': '{}',
  'seed.txt': 'seed',
  'hermes_dispatch.py': '#!/bin/sh\n',
  'node_modules/agent-host/index.js':
    'exports.spawnSubagent = exports.callTool = async () => {};\nexports.cowork = { async spawnTask() {} };\n',
};

export class Sandbox {
  #root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agreement-')));
  #count = 0;
  #runner;

  constructor() {
    writeFiles(this.#root, SETTING, { mode: 0o755 });
    const scope = 'node_modules/@subagent-doctrine';
    fs.symlinkSync(path.join(REPOSITORY, scope), path.join(this.#root, scope), 'junction');
  }

  /** What the two layers make of a program. The analyzer gets an empty file in place of one that is not visible. */
  async observe(program, isVisible = () => true) {
    if (this.#count % PROGRAMS_PER_PROCESS === 0) this.#restart();
    const folder = path.join(this.#root, `p${this.#count++}`);
    writeFiles(folder, program.files);
    // An earlier program may have removed one.
    const missing = Object.keys(TARGETS).filter((name) => !fs.existsSync(path.join(this.#root, name)));
    writeFiles(this.#root, Object.fromEntries(missing.map((name) => [name, 'x'])));

    const project = new Project(inlinePolicy(program.config, this.#root, 'the generated config'));
    for (const [name, text] of Object.entries(program.files))
      project.set(path.join(folder, name), isVisible(name) ? text : '');
    const analysis = project.analyze();

    this.#runner.send(path.join(folder, program.main));
    const [run] = await once(this.#runner, 'message', { signal: AbortSignal.timeout(30_000) });
    fs.rmSync(folder, { recursive: true });
    return { analysis, run };
  }

  #restart() {
    this.#runner?.disconnect();
    this.#runner = fork(new URL('runner.js', import.meta.url), {
      cwd: this.#root,
      execArgv: ['--no-warnings'],
      env: { PATH: process.env.PATH, HARBOUR_NAME: 'x', HARBOUR_API_KEY: 'made-up-value-4f9a1c7e2b' },
    });
  }

  close() {
    this.#runner?.kill();
    fs.rmSync(this.#root, { recursive: true, force: true });
  }
}
