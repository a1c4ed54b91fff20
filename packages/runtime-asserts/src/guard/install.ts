import { syncBuiltinESMExports } from 'node:module';
import { warn } from '../core/events.js';
import { tellParent } from '../core/exchange.js';
import { inheritedHandoff } from '../core/handoff.js';
import { setKeeper } from '../core/life.js';
import { processFrame } from '../core/scope.js';
import { describeError } from '../core/violation.js';
import { memory } from '../parts.js';
import { guardFs } from './fs.js';
import { guardProcesses } from './processes.js';
import { interceptOrchestratorSpawns } from './starts.js';
import { guardWriteStreams } from './streams.js';
import { guardWorkers } from './workers.js';

/** Neither lets a built-in module's named exports be replaced. */
const GAPS = {
  Bun: 'named imports from fs and child_process, Bun.write, Bun.spawn and their kin, and children that run on Bun',
  Deno: 'named imports from fs and child_process, write streams, Deno.writeFile, Deno.Command and their kin',
};
const CONSEQUENCE = 'Such a write to memory lands and is reported afterwards, and such a process gets no level.';

let isInstalled = false;

export function installGuard(): void {
  if (isInstalled) return;
  // A bad config must throw here, and not later from inside somebody's write.
  processFrame();
  isInstalled = true;
  setKeeper(() => memory().keeper);
  guardFs();
  guardWriteStreams();
  guardProcesses();
  guardWorkers();
  const gaps = Object.entries(GAPS).find(([host]) => host.toLowerCase() in process.versions);
  if (gaps) warn(`on ${gaps[0]}, these go around the guard: ${gaps[1]}. ${CONSEQUENCE}`);
  else syncBuiltinESMExports();
  const id = inheritedHandoff()?.id;
  if (id !== undefined)
    process.on('uncaughtExceptionMonitor', (error) => tellParent({ failure: describeError(error), id }));
}

export function register(): void {
  installGuard();
  interceptOrchestratorSpawns();
}
