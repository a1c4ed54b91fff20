// A dispatched child leads its own process group, so it would miss Ctrl-C. It is also ended here at once where
// that can be done, which leaves the watchdog only the other endings.
import type { ChildProcess } from 'node:child_process';
import { closeAllJournals } from './journal.js';
import { DETACHED, killTree, processesMarked, signal } from './tree.js';

const SIGNALS = ['SIGINT', 'SIGHUP', 'SIGTERM'] as const;
const children = new Set<ChildProcess>();

/** Starts a child whose tree ends when this process does, until it is forgotten. */
export function startLeader<T extends ChildProcess>(start: () => T): T {
  // Listening comes first, so that no signal falls between the start and the listening.
  listen();
  try {
    const child = start();
    if (child.pid !== undefined) children.add(child);
    return child;
  } finally {
    stopListeningIfIdle();
  }
}

export function forgetLeader(child: ChildProcess): void {
  children.delete(child);
  stopListeningIfIdle();
}

function listen(): void {
  if (!process.listeners('exit').includes(killAll)) process.prependListener('exit', killAll);
  for (const name of SIGNALS) if (!process.listeners(name).includes(onSignal)) process.prependListener(name, onSignal);
}

function stopListeningIfIdle(): void {
  if (children.size > 0) return;
  process.off('exit', killAll);
  for (const name of SIGNALS) process.off(name, onSignal);
}

function leaders(): number[] {
  return [...children].flatMap(({ pid }) => pid ?? []);
}

function killAll(): void {
  const spared = processesMarked([DETACHED]);
  for (const pid of leaders()) killTree(pid, spared);
  closeAllJournals();
}

function onSignal(name: NodeJS.Signals): void {
  // Stepping aside lets the program's own listeners decide as though this one had never been there.
  process.off(name, onSignal);
  if (process.listenerCount(name) === 0) {
    killAll();
    process.kill(process.pid, name);
    return;
  }
  if (name !== 'SIGTERM') for (const pid of leaders()) signal(-pid, name);
  setImmediate(() => {
    if (children.size > 0) listen();
  });
}
