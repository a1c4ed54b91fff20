// What a function that plays Wednesday or a child is given: the runtime, Node's modules and a few observers.
import childProcess from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import threads from 'node:worker_threads';

/** Writes a program that prints what `main(kit, ...args)` returns. */
export function programFor(main, args, folder = os.tmpdir()) {
  const file = path.join(folder, `${randomUUID()}.mjs`);
  const [kit, runtime] = ['kit.mjs', '../dist/index.js'].map((name) => JSON.stringify(new URL(name, import.meta.url)));
  const source = `import { tools } from ${kit};
    import * as runtime from ${runtime};
    const value = await (${main})({ ...runtime, ...tools(runtime) }, ...${JSON.stringify(args)});
    process.stdout.write(JSON.stringify(value ?? null));`;
  fs.writeFileSync(file, source);
  return file;
}

export function tools({ DoctrineViolation, onEvent, runSubagent, dispatchSubagent }) {
  function valueOf({ status, value, error }) {
    if (status !== 'ok') throw new Error(`A subagent ended as ${status}: ${error.message}`);
    return value;
  }

  return {
    ...{ childProcess, fs, fsp: fs.promises, once, path, sleep, threads, valueOf, until, isAlive },
    read: (file) => fs.readFileSync(file, 'utf8'),
    times: (count, action) => Promise.all(Array.from({ length: count }, (_, index) => action(index))),
    node: (main, ...args) => ({ command: process.execPath, args: [programFor(main, args)] }),
    python: (source, ...args) => ({
      command: 'python3',
      args: ['-c', source.replace(/^ *\| ?/gm, '').trim(), ...args],
    }),
    shell: (script, ...args) => ({ command: 'sh', args: ['-c', script, 'sh', ...args] }),
    asSubagent: async (body) => valueOf(await runSubagent({ task: 'Work' }, body)),
    dispatch: async (child) => valueOf(await dispatchSubagent({ task: 'Work' }, child)),
    /** Starts a program as unmodified code would, and parses its output. */
    exec: ({ command, args }, options) =>
      new Promise((resolve, reject) => {
        childProcess.execFile(command, args, options, (error, out) =>
          error ? reject(error) : resolve(JSON.parse(out)),
        );
      }),
    /** 'allowed', or the code of the violation. */
    async outcome(action) {
      try {
        await action();
        return 'allowed';
      } catch (error) {
        if (error instanceof DoctrineViolation) return error.code;
        throw error;
      }
    },
    record() {
      const events = [];
      onEvent((event) => events.push(event));
      return events;
    },
  };
}

async function until(condition) {
  while (!condition()) await sleep(5);
}

function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) [ZX] /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
