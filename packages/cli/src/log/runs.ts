// What the events say of each run and its subagents.
import fs from 'node:fs';
import type { DoctrineEvent, SubagentResult } from '@subagent-doctrine/runtime-asserts';

export type Status = SubagentResult<unknown>['status'] | 'running' | 'lost';

export interface Agent {
  id: string;
  parentId: string | null;
  depth: number;
  name?: string;
  route?: string;
  /** The process that started it, and so the one that would report its end. */
  pid?: number;
  start: number;
  end?: { time: number; status: Status; code?: string };
  /** What happened in it, besides its start and its end. */
  events: DoctrineEvent[];
}

export interface Run {
  id: string;
  start: number;
  /** The time of its last event. */
  end: number;
  /** In the order of their start. */
  agents: Map<string, Agent>;
  /** The orchestrator's own. */
  events: DoctrineEvent[];
}

/** Stands for the events of 0.1.0, which name no run. */
const UNNAMED = 'unnamed';

export class Runs {
  readonly byId = new Map<string, Run>();
  /** The last with news of a subagent. One that only commits memory does not hide it. */
  latest: Run | undefined;

  addAll(events: Iterable<DoctrineEvent>): this {
    for (const event of events) this.add(event);
    return this;
  }

  agents(): Map<string, Agent> {
    return new Map([...this.byId.values()].flatMap((run) => [...run.agents]));
  }

  private add(event: DoctrineEvent): void {
    const { run: runId, id, parentId, subagent_depth: depth, name, pid } = event;
    const time = Date.parse(event.time);
    const run = this.runOf(runId ?? UNNAMED, time);
    if (!this.latest?.agents.size || id || event.type === 'spawn.refused') this.latest = run;
    if (!id) return void run.events.push(event);

    // Its start may have been rotated away.
    const agent = run.agents.get(id) ?? { id, parentId: parentId ?? null, depth, pid, start: time, events: [] };
    run.agents.set(id, agent);
    agent.name ??= name;
    if (event.type === 'subagent.spawned') agent.route = event.route;
    else if (event.type === 'subagent.finished') agent.end = { time, status: event.status, code: event.code };
    else agent.events.push(event);
  }

  private runOf(id: string, time: number): Run {
    const run = this.byId.get(id) ?? { id, start: time, end: time, agents: new Map<string, Agent>(), events: [] };
    this.byId.set(id, run);
    run.start = Math.min(run.start, time);
    run.end = Math.max(run.end, time);
    return run;
  }
}

export function statusOf({ end, pid }: Agent): Status {
  return end?.status ?? (pid !== undefined && isDead(pid) ? 'lost' : 'running');
}

function isDead(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A process that nobody has waited for still takes signals.
    return process.platform === 'linux' && /\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
