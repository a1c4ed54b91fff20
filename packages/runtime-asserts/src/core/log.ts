// The one log that every route appends to. The Python module writes it too.
import fs from 'node:fs';
import path from 'node:path';
import type { Policy } from '@subagent-doctrine/policy';
import type { DoctrineEvent } from './types.js';
import { errorCode } from './violation.js';

const MAX_BYTES = 32 * 1024 * 1024;

// A link in the log's place must not lead into memory, and a pipe must not block.
const { O_WRONLY, O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
const FLAGS = O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK;

export function logFiles({ tempRoot }: Policy): [older: string, current: string] {
  return [path.join(tempRoot, 'events.1.jsonl'), path.join(tempRoot, 'events.jsonl')];
}

export function appendToLog(policy: Policy, event: DoctrineEvent): void {
  if (!policy.config.log) return;
  const [older, current] = logFiles(policy);
  try {
    const log = open(current);
    try {
      fs.writeSync(log, `${JSON.stringify(event)}\n`);
      const { size, ino } = fs.fstatSync(log);
      // Another process may have rotated it already.
      if (size > MAX_BYTES && fs.statSync(current).ino === ino) fs.renameSync(current, older);
    } finally {
      fs.closeSync(log);
    }
  } catch {
    // The work matters more than its record.
  }
}

function open(file: string): number {
  try {
    return fs.openSync(file, FLAGS);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    return fs.openSync(file, FLAGS);
  }
}
