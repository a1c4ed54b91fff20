// An agent's sites, grouped as a reader thinks of them: by tool, by route, and by pattern of memory.
import type { MemoryWrite, Spawn } from '@subagent-doctrine/analyzer';
import { groupBy } from '@subagent-doctrine/policy';
import type { Agent } from './agents.js';

export type Site = Spawn | MemoryWrite;

export interface Way {
  /** "declared" holds the entry points that no spawn is seen to start. */
  kind: 'tool' | 'route' | 'memory' | 'declared';
  names: string[];
  sites: Site[];
}

interface Lookups {
  childrenOf: (site: Site) => Agent[];
  patternsOf: (write: MemoryWrite) => string[];
}

/** The ways with the fewest children come first, so that a child is drawn at the way that is most its own. */
export function waysOf({ entries }: Agent, sites: Site[], { childrenOf, patternsOf }: Lookups): Way[] {
  function waysTo(site: Site): Way[] {
    const named = (kind: Way['kind'], names: string[]) => names.map((name) => ({ kind, names: [name], sites: [site] }));
    if ('target' in site) return named('memory', patternsOf(site));
    if (site.tools.length === 0) return named('route', [site.route]);
    // Two tools may lead to one site, and a child may hold only one of them.
    const held = site.tools.filter((name) => entries.some(({ tool }) => tool === name));
    return named('tool', held.length > 0 ? held : site.tools);
  }

  const childIds = (way: Way): string[] => [...new Set(way.sites.flatMap(childrenOf).map(({ id }) => id))].sort();
  const byName = ({ kind, names }: Way): string => `${kind} ${names.join()}`;
  const toolsByChildren = (way: Way): string => (way.kind === 'tool' ? childIds(way).join() : byName(way));
  const rank = (way: Way): number => childIds(way).length || Number.MAX_SAFE_INTEGER;
  return mergeBy(mergeBy(sites.flatMap(waysTo), byName), toolsByChildren).sort((a, b) => rank(a) - rank(b));
}

function mergeBy(ways: Way[], keyOf: (way: Way) => string): Way[] {
  return [...groupBy(ways, keyOf).values()].map((group) => ({
    kind: group[0].kind,
    names: [...new Set(group.flatMap(({ names }) => names))],
    sites: [...new Set(group.flatMap(({ sites }) => sites))],
  }));
}
