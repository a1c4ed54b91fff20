// Loads the process part when a start could concern it.
import { lazy } from '@subagent-doctrine/policy';
import type { Request, Start } from '../process/start.js';

const processes = lazy(() => module.require('../process/start.js') as typeof import('../process/start.js'));

let seesOrchestrator = false;

/** Under `register` the orchestrator's unmodified code spawns too. */
export function interceptOrchestratorSpawns(): void {
  seesOrchestrator = true;
}

export function planStart(request: Request): Start | undefined {
  return processes().planStart(request, seesOrchestrator);
}
