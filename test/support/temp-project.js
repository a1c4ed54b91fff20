import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

const INHERITED_SETTINGS = ['SUBAGENT_DOCTRINE_CONFIG', 'GITHUB_WORKSPACE', 'FORCE_COLOR', 'NO_COLOR'];

/** A folder that holds the files until the test ends. A value that is no string or buffer is saved as JSON. */
export function tempProject(files = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'doctrine-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const at = (file) => path.join(root, file);

  function write(more) {
    for (const [file, content] of Object.entries(more)) {
      fs.mkdirSync(path.dirname(at(file)), { recursive: true });
      fs.writeFileSync(
        at(file),
        typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
      );
    }
  }

  /** Runs a script of this repository with Node, inside the project. */
  function run(script, args, { cwd = '.', env = {} } = {}) {
    const cleared = Object.fromEntries(INHERITED_SETTINGS.map((name) => [name, undefined]));
    const options = { cwd: at(cwd), env: { ...process.env, ...cleared, ...env } };
    return new Promise((resolve) => {
      execFile(process.execPath, [path.join(REPOSITORY, script), ...args], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }),
      );
    });
  }

  write(files);
  return {
    root,
    at,
    write,
    run,
    read: (file) => fs.readFileSync(at(file), 'utf8'),
    cli: (args, options) => run('packages/cli/bin/subagent-doctrine.js', args, options),
  };
}

export const FIXTURES = path.join(REPOSITORY, 'packages/analyzer/test/fixtures');

/** Every file under a folder, by its path there. */
export function readFiles(folder) {
  const files = fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(
    files.map((name) => [name.replaceAll(path.sep, '/'), fs.readFileSync(path.join(folder, name), 'utf8')]),
  );
}
