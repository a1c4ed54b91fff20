// Who the agents are. The analysis knows spawns and entry points; an agent is a child together with the code it runs.
import { displayPath, type Bound, type Place, type Spawn, type Subagent } from '@subagent-doctrine/analyzer';
import type { Report } from '../inspect-paths.js';

export interface Agent {
  id: string;
  name: string;
  /** Undefined for the orchestrator. */
  place?: Place;
  /** What keeps it from spawning. Undefined when no spawn is seen to start it. */
  bound?: Bound;
  /** The entry points that it runs: its body, and the handlers of its tools. */
  entries: Subagent[];
}

export interface Agents {
  orchestrator: Agent;
  /** The children of each site. */
  children: Map<Spawn, Agent[]>;
  /** Entry points that a tag or the config declares, that lead to a site, and that no spawn is seen to start. */
  declared: Agent[];
}

const WEAKEST_FIRST: Bound[] = ['nothing', 'unknown', 'level', 'role', 'tools'];

export function findAgents(report: Report): Agents {
  const { cwd, files, spawns, subagents } = report;
  const sites = spawns.filter(({ site }) => site);
  const declared = declaredEntries(report, new Set(sites.flatMap(({ starts }) => starts)));
  // A config that names a spawner and one entry point speaks of one child.
  const isForDeclared = ({ route, starts }: Spawn): boolean =>
    route === 'configured' && starts.length === 0 && declared.length === 1;
  const entries = new Map(subagents.map((entry) => [entry.id, entry]));
  const byBody = new Map<Subagent, Agent>();
  let total = 0;
  const newId = (): string => `n${++total}`;

  function agentIn(body: Subagent, given?: Bound): Agent {
    const name = body.name === '(top level)' ? displayPath(cwd, body.file) : (body.tool ?? body.name);
    const agent = byBody.get(body) ?? { id: newId(), name, place: body, entries: [body] };
    byBody.set(body, agent);
    agent.bound = WEAKEST_FIRST.find((bound) => bound === given || bound === agent.bound);
    return agent;
  }

  /** A child with a body of its own is the same agent wherever it is started. Any other is known by its site. */
  function childrenOf(site: Spawn): Agent[] {
    const started = isForDeclared(site) ? declared : site.starts.flatMap((id) => entries.get(id) ?? []);
    if (started.length > 0 && !site.declared && started.every(({ tool }) => tool === undefined))
      return started.map((body) => agentIn(body, site.bound));
    const name = site.declared ? site.name : `child of ${originOf(site)}`;
    return [{ id: newId(), name, place: site, bound: site.bound, entries: started }];
  }

  const hasWednesday = files.some((file) => /\bwednesday\b/.test(displayPath(cwd, file)));
  return {
    orchestrator: { id: 'n0', name: hasWednesday ? 'Wednesday' : 'Orchestrator', entries: [] },
    children: new Map(sites.map((site) => [site, childrenOf(site)])),
    declared: sites.some(isForDeclared) ? [] : declared.map((entry) => agentIn(entry)),
  };
}

function declaredEntries({ spawns, memoryWrites, subagents }: Report, started: Set<string>): Subagent[] {
  const runners = [...spawns, ...memoryWrites].map(({ reachedBy }) => reachedBy);
  const active = new Set(runners.flat());
  // A tool that a child's loop runs is a part of that child.
  const alone = new Set(runners.filter((ids) => !ids.some((id) => started.has(id))).flat());
  return subagents.filter(({ id, tool }) => !started.has(id) && (tool === undefined ? active : alone).has(id));
}

/** Its one tool, or else its callee. "create" says little without its receiver, and "spawnTeammate" enough. */
function originOf({ tools: [tool, other], name }: Spawn): string {
  if (tool !== undefined && other === undefined) return tool;
  const names = name.split('.');
  return names.slice(/[A-Z_]/.test(names.at(-1) ?? '') ? -1 : -2).join('.');
}
