import type { Model, Violation } from '../agents/model.js';
import type { Link } from '../agents/reach.js';
import { leadsTo } from '../agents/routes.js';
import { wrapperChain } from './wrappers.js';

export function noCanonicalMemoryWrite({ context, writes, guards }: Model): Violation[] {
  const { depth, memory } = context.config;
  const advice = `Write under ${memory.temp}/ and return the result. The orchestrator decides what becomes memory.`;
  const outside = writes
    .filter(({ meeting }) => !context.isOrchestrator(meeting.call.file))
    .map(({ meeting, invocation, target }) => ({
      at: meeting.call,
      problem: `This changes canonical memory (${target}) outside the orchestrator's module.`,
      advice,
      chain: wrapperChain(meeting, invocation.call),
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
      const problemOf = (target: string): string =>
        `This call changes canonical memory (${target}) at level ${level}. Only the orchestrator may.`;
      const ends = new Map([...targets].map(([point, target]) => [point, problemOf(target)]));
      return leadsTo(ends, level, isOpen).map(({ at, problem, chain, sites }) => ({
        at,
        problem,
        advice,
        chain,
        sites,
      }));
    });
  return [...outside, ...reached];
}
