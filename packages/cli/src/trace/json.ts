import { toJson } from '../json.js';
import { statusOf, type Run } from '../log/runs.js';

export function render(run: Run): string {
  const agents = [...run.agents.values()].map((agent) => ({
    id: agent.id,
    parentId: agent.parentId,
    name: agent.name ?? null,
    subagent_depth: agent.depth,
    status: statusOf(agent),
    route: agent.route ?? null,
    startedAt: new Date(agent.start).toISOString(),
    durationMs: agent.end ? agent.end.time - agent.start : null,
    events: agent.events,
  }));
  return toJson({ version: 1, run: run.id, agents, events: run.events });
}
