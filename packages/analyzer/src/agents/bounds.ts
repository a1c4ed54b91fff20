// What keeps a child from spawning in its turn.
import type { Bound } from '../report.js';
import type { Model, PlacedSpawn } from './model.js';
import type { Point } from './reach.js';

const WEAKEST_FIRST: Bound[] = ['nothing', 'unknown', 'level', 'role', 'tools'];

export const weakest = (bounds: Bound[]): Bound => WEAKEST_FIRST.find((each) => bounds.includes(each)) ?? 'unknown';

export function boundFinder({ spawns, reach, guards, context }: Model): (site: PlacedSpawn, spawn: Point) => Bound {
  const { limit } = context.config.depth;
  const ends = new Set(spawns.flatMap(({ points }) => points));
  const leading = new Set(ends);
  for (const { callers } of leading) for (const { from } of callers) leading.add(from);

  return (site, spawn) => {
    const { bodies, hasHiddenTools, isManaged } = site.root.reading;
    if (site.spawningTool) return 'nothing';
    const found: Bound[] = [];
    for (const [entry, actor] of reach.started.get(spawn) ?? []) {
      const reached = new Set(actor.level >= limit ? [entry] : []);
      for (const point of reached) {
        if (ends.has(point)) return 'nothing';
        for (const link of point.callees.filter(({ to }) => leading.has(to))) {
          const { excluded, maySpawn, announced } = guards.on(link, actor);
          if (excluded ?? maySpawn ?? announced) found.push(excluded ?? 'level');
          else reached.add(link.to);
        }
      }
    }
    if (found.length > 0) return weakest(found);
    if (isManaged && !site.isBuiltIn) return 'level';
    const isSeen = site.framework !== undefined || bodies.length + (spawn.child?.bodies.length ?? 0) > 0;
    if (spawn.child?.roles.every(({ withheld }) => withheld.length > 0) === true || (isSeen && !hasHiddenTools))
      return 'tools';
    return site.verdicts.every(({ depth }) => depth === 'carried') ? 'level' : 'unknown';
  };
}
