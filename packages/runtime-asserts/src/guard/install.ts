import { syncBuiltinESMExports } from 'node:module';
import { tellParent } from '../process/exchange.js';
import { inheritedHandoff } from '../process/handoff.js';
import { interceptOrchestratorSpawns } from '../process/start.js';
import { processFrame } from '../scope.js';
import { describeError } from '../violation.js';
import { guardFs } from './fs.js';
import { guardProcesses } from './processes.js';
import { guardWriteStreams } from './streams.js';
import { guardWorkers } from './workers.js';

let isInstalled = false;

export function installGuard(): void {
  if (isInstalled) return;
  // A bad config must throw here, and not later from inside somebody's write.
  processFrame();
  isInstalled = true;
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
