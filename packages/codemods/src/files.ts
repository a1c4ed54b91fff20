// Replacing files so that nothing but the edits changes, and nothing is ever half written.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { decodeText, encodeLike } from '@subagent-doctrine/policy';
import type { FileChange, Remark } from './result.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const WRITE_BITS = 0o222;

const cannotWrite = (error: unknown): string =>
  `The file cannot be written (${(error as NodeJS.ErrnoException).code ?? (error as Error).message}).`;

export function whyUnwritable(file: string): string | undefined {
  try {
    // A rename would replace a read-only file without complaint.
    if ((fs.statSync(file).mode & WRITE_BITS) === 0) return 'The file cannot be written (it is read-only).';
    for (const each of [file, path.dirname(file)]) fs.accessSync(each, fs.constants.W_OK);
    const bytes = fs.readFileSync(file);
    return encodeLike(bytes, decodeText(bytes)).equals(bytes)
      ? undefined
      : 'The file is not valid UTF-8, so writing it would change other bytes.';
  } catch (error) {
    return cannotWrite(error);
  }
}

/** Returns the files that it could not write. A signal takes effect once every file is in place. */
export async function writeChanges(changes: FileChange[]): Promise<Remark[]> {
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => void (received = signal);
  for (const signal of SIGNALS) process.on(signal, hold);
  try {
    return changes.flatMap((change) => {
      try {
        replaceFile(change);
        return [];
      } catch (error) {
        return { file: change.file, line: 1, message: cannotWrite(error) };
      }
    });
  } finally {
    // Node hears of a signal while it polls, which is certain to have happened only after two turns.
    await setImmediate();
    await setImmediate();
    for (const signal of SIGNALS) process.off(signal, hold);
    if (received && process.listenerCount(received) === 0) process.kill(process.pid, received);
  }
}

function replaceFile({ file, before, after }: FileChange): void {
  const bytes = fs.readFileSync(file);
  if (decodeText(bytes) !== before) throw new Error('it changed during the run');
  const { mode, uid, gid } = fs.statSync(file);
  const temporary = path.join(path.dirname(file), `.subagent-doctrine-${process.pid}.tmp`);
  try {
    fs.writeFileSync(temporary, encodeLike(bytes, after), { flag: 'wx', mode });
    if (process.getuid?.() === 0) fs.chownSync(temporary, uid, gid);
    // The umask has had its say in the new file's mode.
    fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}
