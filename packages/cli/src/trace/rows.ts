// A run as the rows of a tree, which the text and the page both draw.
import { groupBy } from '@subagent-doctrine/policy';
import type { DoctrineEvent } from '@subagent-doctrine/runtime-asserts';
import { shortPath } from '../log/project.js';
import { statusOf, type Agent, type Run, type Status } from '../log/runs.js';
import { count } from '../words.js';

export interface Row {
  /** The lines that lead to it. */
  branch: string;
  title: string;
  /** Its level and its route, or how often it happened. */
  remark: string;
  /** Only a subagent has one. */
  status?: Status;
  code?: string;
  isTrouble: boolean;
  start: number;
  /** Unknown for a lost subagent. */
  end?: number;
  /** What the row has no room for. */
  facts: Record<string, string | number | undefined>;
}

/** Far beyond any `depth.limit`. A made-up log could nest until the stack overflows. */
const MAX_NESTING = 50;

export function rowsOf(run: Run, now = Date.now()): Row[] {
  const nesting = new Map<string | null, number>();
  // Only an agent that came earlier counts as a parent, so there is no cycle.
  const children = groupBy(run.agents.values(), ({ id, parentId }) => {
    const above = (nesting.get(parentId) ?? 0) % MAX_NESTING;
    nesting.set(id, above + 1);
    return above > 0 ? parentId : null;
  });
  const rows: Row[] = [];

  function addBelow(id: string | null, events: DoctrineEvent[], indent: string): void {
    const items: { row: Omit<Row, 'branch'>; agent?: Agent }[] = [
      ...eventRows(events).map((row) => ({ row })),
      ...(children.get(id) ?? []).map((agent) => ({ row: agentRow(agent, now), agent })),
    ];
    // Times are whole milliseconds. Within one, a commit follows the subagents and anything else leads to them.
    const rank = ({ row }: (typeof items)[number]) => row.start + (row.facts.type === 'memory.committed' ? 0.5 : 0);
    for (const [index, { row, agent }] of items.sort((a, b) => rank(a) - rank(b)).entries()) {
      const isLast = index === items.length - 1;
      rows.push({ ...row, branch: indent + (isLast ? '└─ ' : '├─ ') });
      if (agent) addBelow(agent.id, agent.events, indent + (isLast ? '   ' : '│  '));
    }
  }
  addBelow(null, run.events, '');
  return rows;
}

export function describeTotals(rows: Row[]): string {
  const statuses = rows.flatMap(({ status }) => status ?? []);
  const parts = [...groupBy(statuses, (status) => status)].map(([status, { length }]) => `${length} ${status}`);
  return count(statuses.length, 'subagent') + (parts.length > 0 ? `: ${parts.join(', ')}` : '');
}

export function describeOutcome({ status, code, start, end }: Row): string {
  if (status === undefined) return '';
  const duration = end === undefined ? '' : ` ${status === 'running' ? 'for' : 'in'} ${describeDuration(end - start)}`;
  return `${status}${code ? ` (${code})` : ''}${duration}`;
}

export function describeDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(ms, 0)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

function agentRow(agent: Agent, now: number): Omit<Row, 'branch'> {
  const { id, name, depth, route, pid, start, end } = agent;
  const status = statusOf(agent);
  return {
    title: name ?? id.slice(-8),
    remark: `level ${depth}${route ? `, ${route}` : ''}`,
    status,
    // The code of a time-out or an abort only repeats the status.
    code: status === 'failed' ? end?.code : undefined,
    isTrouble: status !== 'ok' && status !== 'running',
    start,
    end: status === 'running' ? now : end?.time,
    facts: { ended: end && new Date(end.time).toISOString(), id, pid },
  };
}

/** An event that repeats gets one row. */
function eventRows(events: DoctrineEvent[]): Omit<Row, 'branch'>[] {
  return [...groupBy(events, describe)].map(([title, [first, ...others]]) => ({
    title,
    remark: others.length > 0 ? `${others.length + 1} times` : '',
    isTrouble: !['fanout.announced', 'memory.committed', 'context.withheld'].includes(first.type),
    start: Date.parse(first.time),
    facts: { type: first.type, keptAt: 'keptAt' in first ? first.keptAt : undefined, pid: first.pid },
  }));
}

function describe(event: DoctrineEvent): string {
  const file = 'path' in event && event.path ? shortPath(event.path) : '';
  switch (event.type) {
    case 'spawn.refused':
      return `refused a spawn: ${event.code}`;
    case 'violation.tolerated':
      return `tolerated: ${event.code}${file && ` on ${file}`}`;
    case 'fanout.announced':
      return `announced: ${event.intent}`;
    case 'memory.write_ignored':
      return `ignored: ${event.operation} on ${file}`;
    case 'memory.changed':
      return `changed around the guard: ${file}`;
    case 'memory.committed':
      return `committed ${event.paths?.length ? event.paths.map(shortPath).join(', ') : 'to memory'}`;
    case 'context.withheld':
      return 'withheld credentials';
    default:
      return event.type;
  }
}
