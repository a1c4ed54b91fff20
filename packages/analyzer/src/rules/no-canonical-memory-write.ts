import type { Model, Violation } from '../agents/model.js';
import { actorsAt, type Link } from '../agents/reach.js';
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
  const reached = actorsAt(targets.keys(), (level) => level > depth.orchestrator).flatMap((actor) => {
    const isOpen = (link: Link): boolean => {
      const { excluded, mayWrite } = guards.on(link, actor);
      return !excluded && !mayWrite;
    };
    const problemOf = (target: string): string =>
      `This call changes canonical memory (${target}) at level ${actor.level}. Only the orchestrator may.`;
    const ends = new Map([...targets].map(([point, target]) => [point, problemOf(target)]));
    return leadsTo(ends, actor, isOpen).map(({ at, problem, chain, sites }) => ({
      at,
      problem,
      advice,
      chain,
      sites,
    }));
  });
  return [...outside, ...reached];
}
