import { processes } from '../parts.js';
import type { Request, Start } from '../process/start.js';

let seesOrchestrator = false;

/** Under `register` the orchestrator's unmodified code spawns too. */
export function interceptOrchestratorSpawns(): void {
  seesOrchestrator = true;
}

export function planStart(request: Request): Start | undefined {
  return processes().planStart(request, seesOrchestrator);
}
