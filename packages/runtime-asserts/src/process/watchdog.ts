// Ends subagents' processes when this one ends, however it does. A shell waits on a pipe that only this process holds.
import childProcess, { type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import path from 'node:path';
import { unguarded } from '../core/bypass.js';
import { warn } from '../core/events.js';
import { exchangeFolder } from '../core/exchange.js';
import { inheritedHandoff } from '../core/handoff.js';
import { packageFolder } from './package-folder.js';
import { DETACHED, processesMarked } from './tree.js';

/** Keeps the list that "+ item" and "- item" lines describe. When the pipe closes, it hands the list to the reaper. */
const SCRIPT = `items=' '
while read -r sign item; do
  if [ "$sign" = + ]; then items="$items$item "; else items="\${items%% "$item" *} \${items#* "$item" }"; fi
done
if [ "$items" != ' ' ] || [ -d "$0" ]; then exec "$@" "$0" $items; fi`;
const MAX_FAILED = 64;

export interface Tie {
  /** Goes in the process's environment, where its descendants inherit it. */
  mark: string;
  /** Call once it runs, and call the returned function when it has ended. */
  started: (pid?: number) => (succeeded: boolean) => void;
}

/** Marks and pids. */
const items: string[] = [];
/** The marks of processes that failed. What they have left running is no daemon, so it stays tied. */
const failed = new Set<string>();
let watchdog: ChildProcess | undefined;
let hasWarned = false;
let tiedForTurn: string | undefined;

export function hasDetachedProcess(): boolean {
  return items.includes(DETACHED);
}

/** Call before a subagent's process starts. */
export function tie(isDetached: boolean): Tie {
  const inherited = inheritedHandoff()?.tie ?? DETACHED;
  // The watchdog of a process further up covers this one's children too.
  if (inherited !== DETACHED) return { mark: isDetached ? DETACHED : inherited, started: () => () => undefined };

  const mark = isDetached ? DETACHED : crypto.randomUUID();
  add(mark);
  function started(pid?: number) {
    const pids = pid === undefined || isDetached ? [] : [String(pid)];
    pids.forEach(add);
    return (succeeded: boolean) => {
      pids.forEach(remove);
      if (succeeded || isDetached) remove(mark);
      else if (failed.add(mark).size % MAX_FAILED === 0) forgetFailed();
    };
  }
  return { mark, started };
}

/**
 * In `execSync(line, { env: subagentEnv() })` the function is picked before the guard is installed, so its process
 * starts unseen. It runs within this turn of the event loop, and is found by its subagent's id.
 */
export function tieForTurn(id: string): void {
  if ((inheritedHandoff()?.tie ?? DETACHED) !== DETACHED) return;
  untieTurn();
  add((tiedForTurn = id));
  process.once('exit', untieTurn);
  setImmediate(untieTurn);
}

function untieTurn(): void {
  if (tiedForTurn !== undefined) remove(tiedForTurn);
  tiedForTurn = undefined;
  process.off('exit', untieTurn);
}

/** Spares the reaper a start when nothing is left for it. */
export function forgetFailed(): void {
  if (failed.size === 0) return;
  const found = new Set<string>();
  processesMarked([...failed], found);
  for (const mark of failed) if (!found.has(mark) && failed.delete(mark)) remove(mark);
}

function add(item: string): void {
  watchdog ??= startWatchdog();
  items.push(item);
  watchdog?.stdin?.write(`+ ${item}\n`);
}

function remove(item: string): void {
  items.splice(items.indexOf(item), 1);
  watchdog?.stdin?.write(`- ${item}\n`);
}

function startWatchdog(): ChildProcess | undefined {
  // Windows ends the children that are not detached by itself.
  if (process.platform === 'win32' || hasWarned) return undefined;
  const reaper = [
    process.execPath,
    ...(process.versions.deno ? ['run', '-A'] : []),
    path.join(packageFolder(), 'dist', 'bundle', 'reaper.js'),
  ];
  const args = ['-c', SCRIPT, inheritedHandoff() ? '' : exchangeFolder(), ...reaper];
  const shell = unguarded(() =>
    childProcess.spawn('/bin/sh', args, {
      cwd: '/',
      env: { ELECTRON_RUN_AS_NODE: '1' },
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    }),
  );
  shell.on('error', ({ message }) => {
    hasWarned = true;
    warn(`subagents' processes may outlive this one, because their watchdog did not start: ${message}`);
  });
  if (shell.pid === undefined) return undefined;
  // When it has been killed, the next start makes another.
  shell.on('exit', () => (watchdog = undefined)).unref();
  (shell.stdin.on('error', () => undefined) as Partial<Socket>).unref?.();
  for (const item of items) shell.stdin.write(`+ ${item}\n`);
  return shell;
}
