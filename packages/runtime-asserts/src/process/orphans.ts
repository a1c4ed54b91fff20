// A dispatched child leads its own process group, so it would outlive this process and miss Ctrl-C.
import { killTree, signal } from './tree.js';

const SIGNALS = ['SIGINT', 'SIGHUP', 'SIGTERM'] as const;
const leaders = new Set<number>();

/** Ends the child's tree when this process ends, until the returned function is called. */
export function tieToThisProcess(pid: number): () => void {
  leaders.add(pid);
  listen();
  return () => {
    leaders.delete(pid);
    listen();
  };
}

/** Has one listener for each ending while there is a child, and none otherwise. */
function listen(): void {
  process.off('exit', killAll);
  for (const name of SIGNALS) process.off(name, onSignal);
  if (leaders.size === 0) return;
  process.prependListener('exit', killAll);
  for (const name of SIGNALS) process.prependListener(name, onSignal);
}

function killAll(): void {
  leaders.forEach(killTree);
}

function onSignal(name: NodeJS.Signals): void {
  // Stepping aside lets the program's own listeners decide as though this one had never been there.
  process.off(name, onSignal);
  if (process.listenerCount(name) === 0) {
    killAll();
    process.kill(process.pid, name);
    return;
  }
  if (name !== 'SIGTERM') for (const pid of leaders) signal(-pid, name);
  setImmediate(listen);
}
