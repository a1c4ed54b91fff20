// The words that every format of the map uses.
import type { Bound, MemoryWrite, Spawn } from '@subagent-doctrine/analyzer';
import type { Report } from '../inspect-paths.js';
import { count, countSites } from '../words.js';
import type { Branch, Node } from './tree.js';

const BOUNDS: Record<Bound, string> = {
  level: 'bounded by its level',
  role: 'bounded by its role',
  tools: 'bounded by its tools',
  nothing: 'bounded by nothing',
  unknown: 'bound not in view',
};

export function describeBound({ bound }: Node): string {
  return bound ? BOUNDS[bound] : '';
}

/** Three lines at most, for where there is no room for every name. */
export function fewOf(all: string[]): string[] {
  const names = [...new Set(all)];
  return names.length > 3 ? [...names.slice(0, 2), `and ${names.length - 2} more`] : names;
}

export function someNames(nodes: Node[]): string {
  return fewOf(nodes.map(({ name }) => name))
    .join(', ')
    .replace(/, (?=and \d+ more$)/, ' ');
}

export function describeKind({ kind, names }: Branch): string {
  return { tool: names.length > 1 ? 'tools' : 'tool', route: 'via', memory: 'writes', declared: 'no spawn in view' }[
    kind
  ];
}

export function describeCall(row: Spawn | MemoryWrite): string {
  const call = 'name' in row ? `${row.name} in ${row.within}` : `${row.target} in ${row.within}`;
  const role = row.wrapper ? 'wrapper' : !row.site && `makes the ${'name' in row ? 'spawn' : 'write'}`;
  return [call, row.site && 'depth' in row && `depth ${row.depth}`, role].filter(Boolean).join(', ');
}

export const OTHER_CALLS = 'Calls around the sites';

export function otherCalls({ spawns, memoryWrites }: Report): (Spawn | MemoryWrite)[] {
  return [...spawns, ...memoryWrites].filter(({ site }) => !site);
}

export function describeTotals({ spawns, memoryWrites, unresolved }: Report): string {
  return `${count(countSites(spawns), 'spawn')}, ${count(memoryWrites.length, 'memory write')}, ${unresolved.length} unresolved`;
}
