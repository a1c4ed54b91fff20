import type { Config } from '@subagent-doctrine/policy';
import type { Model, PlacedSpawn, Violation } from '../agents/model.js';
import { levelsAt, type Link } from '../agents/reach.js';
import { leadsTo } from '../agents/routes.js';

const LATE_ANNOUNCEMENT =
  'An announcement counts only when every path to the spawn passes it first. Move announceFanOut() up.';

export function noNestedSpawn(model: Model): Violation[] {
  const { spawns, guards, context } = model;
  const { depth } = context.config;
  const { orchestrator, limit } = depth;
  if (limit === orchestrator) {
    const problem = `This starts a subagent, but depth.limit is ${limit}, which forbids every spawn.`;
    return spawns.map(({ definition, root }) => ({
      at: definition ?? root.call,
      problem,
      advice: 'Do the work here, or raise depth.limit.',
    }));
  }
  const announcing = new Set(model.announcements.map(({ call }) => call.fn));
  const announcesInVain = (links: Link[]): boolean => links.some(({ site }) => announcing.has(site.fn));
  const ends = spawns.flatMap(({ points }) => points);
  const nested = [limit + 1, limit].flatMap((level) => {
    const isOpen = (link: Link): boolean => {
      const { excluded, maySpawn, announced } = guards.on(link, level);
      return !excluded && !maySpawn && !(announced && level === limit);
    };
    const problem = `This call starts a level-${level + 1} subagent. Level ${level} may ${level > limit ? 'never spawn' : 'not spawn'}.`;
    const advice = level > limit ? 'A leaf returns its result to the subagent that started it.' : adviceAtLimit(depth);
    return leadsTo(new Map(ends.map((end) => [end, problem])), level, isOpen).map(({ links, ...lead }) => ({
      ...lead,
      advice: level === limit && announcesInVain(links) ? LATE_ANNOUNCEMENT : advice,
    }));
  });
  return [...nested, ...spawns.flatMap((site) => givenSpawningTool(site, depth))];
}

function adviceAtLimit({ maxLeaves }: Config['depth']): string {
  const exception =
    maxLeaves > 0
      ? `, or call announceFanOut() first and start at most ${maxLeaves} ${maxLeaves === 1 ? 'leaf' : 'leaves'}`
      : '';
  return `Return the extra work to the orchestrator${exception}.`;
}

function givenSpawningTool(
  { spawningTool, points, definition, call, name }: PlacedSpawn,
  { orchestrator, limit }: Config['depth'],
): Violation | [] {
  const level = Math.max(...points.flatMap((point) => levelsAt(point, orchestrator))) + 1;
  if (!spawningTool || level < limit) return [];
  return {
    at: definition ?? call,
    ...spawningToolText(definition ? `The child agent "${name}"` : 'This child agent', spawningTool, level),
  };
}

export function spawningToolText(
  child: string,
  tool: { name: string; isInherited: boolean },
  level: number,
): Pick<Violation, 'problem' | 'advice'> {
  const how = tool.isInherited
    ? 'lists no tools, so it inherits the Agent tool'
    : `is given ${tool.name}, a tool that spawns`;
  return {
    problem: `${child} ${how}. Level ${level} may not spawn.`,
    advice: tool.isInherited
      ? 'List the tools that it needs, or name Agent in disallowedTools.'
      : 'Take that tool out of its list.',
  };
}
