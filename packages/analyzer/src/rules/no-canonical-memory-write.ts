import type { Model, Violation } from '../agents/model.js';
import type { Link } from '../agents/reach.js';
import { chainOf, routesTo, sitesOf } from '../agents/routes.js';
import { wrapperChain } from './wrappers.js';

export function noCanonicalMemoryWrite({ context, writes, guards }: Model): Violation[] {
  const { depth, memory } = context.config;
  const advice = `Write under ${memory.temp}/ and return the result. The orchestrator decides what becomes memory.`;
  const outside = writes
    .filter(({ meeting }) => !context.isOrchestrator(meeting.call.file))
    .map(({ meeting, call, target }) => ({
      at: meeting.call,
      problem: `This changes canonical memory (${target}) outside the orchestrator's module.`,
      advice,
      chain: wrapperChain(meeting, call),
    }));

  const targets = new Map(
    writes
      .filter(({ meeting }) => context.isOrchestrator(meeting.call.file))
      .map(({ point, target }) => [point, target]),
  );
  const levels = new Set(
    [...targets.keys()].flatMap(({ arrivals }) => [...arrivals.keys()]).filter((level) => level > depth.orchestrator),
  );
  const reached = [...levels]
    .sort((a, b) => a - b)
    .flatMap((level) => {
      const isOpen = (link: Link): boolean => {
        const { excluded, mayWrite } = guards.on(link, level);
        return !excluded && !mayWrite;
      };
      return routesTo([...targets.keys()], level, isOpen).map(({ entry, links, end }) => ({
        at: links[0].site,
        problem: `This call changes canonical memory (${targets.get(end) ?? ''}) at level ${level}. Only the orchestrator may.`,
        advice,
        chain: chainOf(entry, links),
        sites: sitesOf({ entry, links, end }, level, isOpen, (point) =>
          targets.has(point)
            ? `This call changes canonical memory (${targets.get(point) ?? ''}) at level ${level}. Only the orchestrator may.`
            : undefined,
        ),
      }));
    });
  return [...outside, ...reached];
}
