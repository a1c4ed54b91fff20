// A user's project: outside the checkout, and with nothing of it on the PATH.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, onTestFinished } from 'vitest';

const outsidePath = process.env.PATH.split(path.delimiter).filter((folder) => !folder.includes('node_modules'));

/** Runs a program as a shell in that folder would, with the folder's own installed commands first. */
function run(cwd, [command, ...args], input = '') {
  const PATH = [path.join(cwd, 'node_modules/.bin'), ...outsidePath].join(path.delimiter);
  const inherited = Object.entries(process.env).filter(([name]) => !/^(?:NODE_PATH|SUBAGENT_|GIT_)/.test(name));
  const env = { ...Object.fromEntries(inherited), PATH };
  return new Promise((resolve) => {
    const child = execFile(command, args, { cwd, env }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }),
    );
    // A program may end without reading its input.
    child.stdin.on('error', () => undefined).end(input);
  });
}

/** What a program printed. Its failure is thrown, with all of its output. */
export async function output(cwd, words, input) {
  const { status, stdout, stderr } = await run(cwd, words, input);
  if (status !== 0) throw new Error(`"${words.join(' ')}" ended with status ${status}.\n${stdout}${stderr}`);
  return stdout;
}

/** A folder that lasts as long as the suite that asks for it. */
export function suiteFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'doctrine-install-')));
  afterAll(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** One install serves a whole suite, so what a test writes is removed when it ends. */
export function consumer() {
  const root = suiteFolder();
  const at = (file) => path.join(root, file);
  fs.writeFileSync(at('package.json'), '{ "name": "wednesday", "private": true, "type": "module" }\n');

  function write(files) {
    const before = new Set(fs.readdirSync(root));
    onTestFinished(() => {
      for (const name of fs.readdirSync(root)) if (!before.has(name)) fs.rmSync(at(name), { recursive: true });
    });
    for (const [file, text] of Object.entries(files)) fs.writeFileSync(at(file), text);
  }

  return {
    root,
    write,
    read: (file) => fs.readFileSync(at(file), 'utf8'),
    run: (...words) => run(root, words),
    output: (...words) => output(root, words),
    json: async (...words) => JSON.parse(await output(root, words)),
    install: (...specs) => output(root, ['npm', 'install', '--save-dev', '--prefer-offline', '--no-audit', ...specs]),
  };
}
