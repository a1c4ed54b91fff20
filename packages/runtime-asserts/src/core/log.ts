// The one log that every route appends to. The Python module writes it too.
import fs from 'node:fs';
import path from 'node:path';
import type { Policy } from '@subagent-doctrine/policy';
import type { DoctrineEvent } from './types.js';
import { errorCode } from './violation.js';

const MAX_BYTES = 32 * 1024 * 1024;
/** Opening the log costs more than a line does. It is opened anew this often, as others may rotate or remove it. */
const HOLD_MS = 20;

// A link in the log's place must not lead into memory, and a pipe must not block.
const { O_WRONLY, O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
const FLAGS = O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK;

let held: { descriptor: number; folder: string; until: number } | undefined;

export function logFiles({ tempRoot }: Policy): [older: string, current: string] {
  return [path.join(tempRoot, 'events.1.jsonl'), path.join(tempRoot, 'events.jsonl')];
}

export function appendToLog(policy: Policy, event: DoctrineEvent): void {
  if (!policy.config.log) return;
  try {
    fs.writeSync(descriptorFor(policy), `${JSON.stringify(event)}\n`);
  } catch {
    // The work matters more than its record.
  }
}

function descriptorFor(policy: Policy): number {
  const now = process.uptime() * 1000;
  if (held?.folder === policy.tempRoot && now < held.until) return held.descriptor;
  const stale = held;
  held = undefined;
  if (stale) fs.closeSync(stale.descriptor);

  const [older, current] = logFiles(policy);
  if ((fs.lstatSync(current, { throwIfNoEntry: false })?.size ?? 0) >= MAX_BYTES) fs.renameSync(current, older);
  held = { descriptor: open(current), folder: policy.tempRoot, until: now + HOLD_MS };
  return held.descriptor;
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
