// The processes and workers that belong to a subagent.
import { announcedTotal, shareLeaves, unshareLeaves } from '../core/leaves.js';
import { livingScope } from '../core/life.js';
import { processFrame, type Scope } from '../core/scope.js';
import { widenWatch } from '../memory/watch.js';
import { closeJournal, openJournal, readJournal, readUnwritten, removeFilesOf } from './journal.js';
import { endTree, processesMarked } from './tree.js';

/** A process or a worker. */
export interface Member {
  pid?: number;
  terminate?(): Promise<unknown>;
}

const members = new WeakMap<Scope, Set<Member>>();

/** Call before a process or a worker joins the subagent. */
export function expectProcess(scope: Scope): void {
  openJournal(scope);
  shareLeaves(scope);
  widenWatch(scope);
  scope.processes ??= { stop: () => stop(scope), settle: () => settle(scope) };
}

/** Counts a process or a worker as the subagent's until the returned function is called. */
export function adoptProcess(scope: Scope, member: Member = {}): () => void {
  if (scope.id === null) return () => undefined;
  const own = members.get(scope) ?? new Set();
  members.set(scope, own.add(member));
  scope.processes ??= { stop: () => stop(scope), settle: () => settle(scope) };
  return () => {
    own.delete(member);
    settle(scope);
  };
}

async function stop(scope: Scope): Promise<void> {
  const own = [...(members.get(scope) ?? [])];
  for (const worker of own) void worker.terminate?.();
  await endTree([...own.flatMap(({ pid }) => pid ?? []), ...processesMarked([scope.id ?? ''])]);
}

/** Hears what they have reported. Once the subagent and all of them have ended, its files go. */
function settle(scope: Scope): void {
  readJournal(scope);
  readUnwritten(scope);
  if (livingScope(scope.id) || members.get(scope)?.size || scope === processFrame().scope) return;
  closeJournal(scope);
  // A daemon that found the count gone could announce its leaves a second time.
  if (announcedTotal(scope) !== undefined && processesMarked([scope.id ?? '']).length > 0) return;
  unshareLeaves(scope);
  removeFilesOf(scope);
}
