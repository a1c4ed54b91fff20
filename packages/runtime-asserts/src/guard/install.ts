import { syncBuiltinESMExports } from 'node:module';
import { tellParent } from '../core/exchange.js';
import { inheritedHandoff } from '../core/handoff.js';
import { setKeeper } from '../core/life.js';
import { processFrame } from '../core/scope.js';
import { describeError } from '../core/violation.js';
import { keeper } from '../memory/keeper.js';
import { guardFs } from './fs.js';
import { guardProcesses } from './processes.js';
import { interceptOrchestratorSpawns } from './starts.js';
import { guardWriteStreams } from './streams.js';
import { guardWorkers } from './workers.js';

let isInstalled = false;

export function installGuard(): void {
  if (isInstalled) return;
  // A bad config must throw here, and not later from inside somebody's write.
  processFrame();
  isInstalled = true;
  setKeeper(keeper);
  guardFs();
  guardWriteStreams();
  guardProcesses();
  guardWorkers();
  syncBuiltinESMExports();
  const id = inheritedHandoff()?.id;
  if (id !== undefined)
    process.on('uncaughtExceptionMonitor', (error) => tellParent({ failure: describeError(error), id }));
}

export function register(): void {
  installGuard();
  interceptOrchestratorSpawns();
}
