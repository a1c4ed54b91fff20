import type { Invocation } from '../graph/tokens.js';
import { valuesOf } from '../values/slots.js';
import { property } from '../values/slots.js';
import { descendants, summarise } from '../effects/summaries.js';
import { LeafCounter, readPlan } from '../agents/leaves.js';
import type { Model, Violation } from '../agents/model.js';
import { actorsAt } from '../agents/reach.js';
import { chainOf, isPartOf } from '../agents/routes.js';

export function boundedFanOut(model: Model): Violation[] {
  const { announcements, context, reach } = model;
  const { limit, orchestrator, maxLeaves } = context.config.depth;
  if (announcements.length === 0 || limit === orchestrator) return [];
  const counted = actorsAt(reach.starts, (level) => level === limit).flatMap((actor) => {
    const counter = new LeafCounter(model, actor);
    return reach.starts.flatMap((entry) => {
      const frame = entry.activation && entry.starts.has(actor) && context.ev.frames.closed(entry.activation);
      return frame ? { entry, tally: counter.count(entry, { frame, plan: undefined, isGuarded: false }) } : [];
    });
  });
  const tooMany = counted.flatMap(({ entry, tally }): Violation | [] => {
    if (!tally || tally.count <= tally.plan.leaves) return [];
    const { count, plan } = tally;
    const links = tally.links.slice(tally.links.findIndex((link) => !isPartOf(entry, link)));
    if (!links[0]) return [];
    const amount =
      count === Infinity
        ? 'any number of leaves: no bound on their count is in view'
        : `${count} ${count === 1 ? 'leaf' : 'leaves'}`;
    return {
      at: links[0].site,
      problem: `This subagent may start ${amount}. Its announcement allows ${plan.leaves}.`,
      advice: `Start at most ${plan.leaves}, as with items.slice(0, ${plan.leaves}), and return the rest to the orchestrator.`,
      chain: chainOf(entry, links),
    };
  });
  const advice =
    maxLeaves > 0
      ? `Say why the leaves are needed, and ask for at most ${maxLeaves}.`
      : 'Return the extra work to the orchestrator.';
  return [
    ...announcements.flatMap((call) => wrongAnnouncements(model, call).map((each) => ({ ...each, advice }))),
    ...tooMany,
  ];
}

/** Also at the callers of a function that passes its plan on. */
function wrongAnnouncements(model: Model, invocation: Invocation): Omit<Violation, 'advice'>[] {
  const { context } = model;
  const { call } = invocation;
  const tree = summarise(context, invocation, (frame) => {
    const plan = call.args[0] && { expr: call.args[0], frame };
    const { problem } = readPlan(model, plan);
    const parts =
      plan && problem === undefined
        ? ['intent', 'leaves'].flatMap((key) => valuesOf(context.ev, property(plan, key)))
        : [];
    return { problem, open: parts.filter((value) => value.kind === 'open'), key: '' };
  });
  return descendants(tree).flatMap(({ call: at, reading: { problem } }) =>
    problem === undefined ? [] : { at, problem },
  );
}
