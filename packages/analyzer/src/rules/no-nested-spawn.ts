import type { Config } from '@subagent-doctrine/policy';
import type { Model, PlacedSpawn, Violation } from '../agents/model.js';
import { importsRuntime } from '../agents/guards.js';
import { actorsAt, levelsAt, type Link } from '../agents/reach.js';
import { leadsTo } from '../agents/routes.js';
import type { SourceFile } from '../ir/nodes.js';
import type { SpawningTool } from '../models/frameworks/framework.js';
import { childName } from './wording.js';

const ADVICE = 'Keep the tool that spawns from the child, or give the child a role or a level and test it first.';
const LATE_ANNOUNCEMENT =
  'An announcement counts only when every path to the spawn passes it first. Move announceFanOut() up.';

export function noNestedSpawn(model: Model): Violation[] {
  const { spawns, guards, context } = model;
  const { depth } = context.config;
  const { orchestrator, limit } = depth;
  if (limit === orchestrator) {
    return spawns.map((site) => {
      const isFile = site.route === 'agent-file';
      const subject = isFile ? `${childName(site)} is a subagent` : 'This starts a subagent';
      return {
        at: site.definition ?? site.root.call,
        problem: `${subject}, but depth.limit is ${limit}, which forbids every spawn.`,
        advice: `${isFile ? 'Remove it' : 'Do the work here'}, or raise depth.limit.`,
      };
    });
  }
  const announcing = new Set(model.announcements.map(({ call }) => call.fn));
  const announcesInVain = (links: Link[]): boolean => links.some(({ site }) => announcing.has(site.fn));
  const ends = spawns.flatMap(({ points }) => points);
  const actors = actorsAt(ends, (level) => level >= limit);
  // A call gets one message. Where there may be leaves, theirs holds for both levels.
  if (announcing.size > 0) actors.reverse();
  const nested = actors.flatMap((actor) => {
    const { level } = actor;
    const isOpen = (link: Link): boolean => {
      const { excluded, maySpawn, announced } = guards.on(link, actor);
      return !excluded && !maySpawn && !(announced && level === limit);
    };
    const problem = `This call starts a level-${level + 1} subagent. Level ${level} may ${level > limit ? 'never spawn' : 'not spawn'}.`;
    const advice = usesRuntime(context.graph.files) ? adviceWithRuntime(level, depth) : ADVICE;
    return leadsTo(new Map(ends.map((end) => [end, problem])), actor, isOpen).map(({ links, ...lead }) => ({
      ...lead,
      advice: level === limit && announcesInVain(links) ? LATE_ANNOUNCEMENT : advice,
    }));
  });
  return [...nested, ...spawns.flatMap((site) => givenSpawningTool(site, depth))];
}

function adviceWithRuntime(level: number, { limit, maxLeaves }: Config['depth']): string {
  if (level > limit) return 'A leaf returns its result to the subagent that started it.';
  const exception =
    maxLeaves > 0
      ? `, or call announceFanOut() first and start at most ${maxLeaves} ${maxLeaves === 1 ? 'leaf' : 'leaves'}`
      : '';
  return `Return the extra work to the orchestrator${exception}.`;
}

function givenSpawningTool(site: PlacedSpawn, { orchestrator, limit }: Config['depth']): Violation | [] {
  const { spawningTool, points, definition, call } = site;
  const level = Math.max(...points.flatMap((point) => levelsAt(point, orchestrator))) + 1;
  if (!spawningTool || level < limit) return [];
  const [how, advice] = SPAWNING_TOOL[spawningTool.how](spawningTool.name);
  return { at: definition ?? call, problem: `${childName(site)} ${how}. Level ${level} may not spawn.`, advice };
}

const SPAWNING_TOOL: Record<SpawningTool['how'], (name: string) => [how: string, advice: string]> = {
  inherited: (name) => [
    `lists no tools, so it inherits the ${name} tool`,
    `List the tools that it needs, or name ${name} in disallowedTools.`,
  ],
  given: (name) => [`is given ${name}, a tool that spawns`, 'Take that tool out of its list.'],
  child: (name) => [`has a child of its own, "${name}"`, 'Give that child to the orchestrator instead.'],
};

const usesRuntime = (files: SourceFile[]): boolean => files.some(importsRuntime);
