// The guard patches the process that it runs in, so each test gets a project folder and a process of its own.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { programFor } from './kit.mjs';

export const MEMORY = '# Memory\n';
const REGISTER = fileURLToPath(new URL('../dist/register.js', import.meta.url));

const FILES = { 'MEMORY.md': MEMORY, 'lessons/a.md': 'Measure twice.\n', 'notes.txt': 'Not memory.\n' };

/** `files` maps a path to its text, or to `{ symlink }` or `{ hardlink }`. */
export function makeProject({ files, config } = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'runtime-')));
  onTestFinished(() => fs.rmSync(base, { recursive: true, force: true }));
  const [root, tmp] = ['my project', 'tmp'].map((name) => path.join(base, name));
  fs.mkdirSync(tmp);
  const configFile = config && { 'subagent-doctrine.json': JSON.stringify(config) };
  for (const [name, content] of Object.entries({ ...FILES, ...configFile, ...files })) {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (content.symlink) fs.symlinkSync(content.symlink, file);
    else if (content.hardlink) fs.linkSync(path.join(root, content.hardlink), file);
    else fs.writeFileSync(file, content);
  }

  function start(command, args, env) {
    const options = { cwd: root, env: { PATH: process.env.PATH, HOME: os.homedir(), TMPDIR: tmp, ...env } };
    return new Promise((resolve) => {
      const ended = (error, stdout, stderr) => resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr });
      execFile(command, args, options, ended).stdin.end();
    });
  }

  const project = {
    root,
    tmp,
    start,
    stderr: '',
    read: (name) => fs.readFileSync(path.resolve(root, name), 'utf8'),
    /** Runs `main(kit, ...args)` as Wednesday and returns its value. It travels as text, so it sees only those. */
    async play(main, { args = [], env, register = false } = {}) {
      const flags = register ? ['--require', REGISTER] : [];
      const { status, stdout, stderr } = await start(process.execPath, [...flags, programFor(main, args, tmp)], env);
      project.stderr = stderr;
      if (status !== 0) throw new Error(`Wednesday ended with ${status}:\n${stderr}`);
      return JSON.parse(stdout);
    },
  };
  return project;
}

export const play = (main, options) => makeProject(options).play(main, options);
