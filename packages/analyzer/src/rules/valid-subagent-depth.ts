import type { Config } from '@subagent-doctrine/policy';
import type { Expr, Primitive } from '../ir/nodes.js';
import type { Open } from '../values/values.js';
import { descendants } from '../effects/summaries.js';
import type { Carrier } from '../effects/payload.js';
import type { Node } from '../effects/depth-verdicts.js';
import { parameterName } from '../ir/queries.js';
import { Uses } from '../values/evaluator.js';
import { knownIn } from '../values/operators.js';
import type { Model, Violation } from '../agents/model.js';
import type { Point } from '../agents/reach.js';
import { adviceForAgentFile } from './wording.js';
import { suppliedBy, wrapperChain } from './wrappers.js';

/** A level at which the spawn is allowed to happen. */
interface Parent {
  level: number;
  isAnnounced: boolean;
}

export function validSubagentDepth(model: Model): Violation[] {
  const { config } = model.context;
  return model.spawns.flatMap((site) => {
    if (site.route === 'runtime' || site.isHeldByChild) return [];
    const judged = new Map<Node | undefined, (Expr | undefined)[]>();
    return descendants(site.root).flatMap((node) => {
      const settled = [...(judged.get(node.parent) ?? [])];
      judged.set(node, settled);
      const parents = parentsAt(site.readings.get(node) ?? [], config.depth);
      const carriers = node.reading.payload.carriers.filter(({ source }) => !settled.includes(source));
      return carriers.flatMap((carrier): Violation | [] => {
        const depths = depthsOf(model, carrier);
        if (depths.length === 0) return [];
        settled.push(carrier.source);
        // Inside withNextDepth() the current level is the child's.
        if (node.reading.isWrapped && depths.some((depth) => 'atLevel' in depth)) return [];
        // Code that picks among literals may well pick the right one for its level.
        const problem = depths
          .map((depth) => problemWith(depth, depths.length > 1 ? [] : parents, config.depth))
          .find(Boolean);
        if (problem === undefined) return [];
        const open =
          node.parent?.reading.payload.open.toSorted((a, b) => Number(a.role === 'text') - Number(b.role === 'text')) ??
          [];
        const at =
          carrier.at ??
          site.definition ??
          suppliedBy(
            node,
            open.map((each) => each.open),
          ) ??
          node.call;
        if (site.route === 'agent-file') return { at: site.call, problem, advice: adviceForAgentFile(config.depth) };
        const advice = "Use nextDepth(), which gives the child's level wherever this code runs.";
        return { at, problem, advice, chain: wrapperChain(node, site.call), repair: { kind: 'value' } };
      });
    });
  });
}

/** An unannounced nested spawn is another rule's finding, so it has no say here. */
function parentsAt(points: Point[], { orchestrator, limit }: Config['depth']): Parent[] {
  const arrivals = points.flatMap((point) => [...point.arrivals]);
  if (arrivals.length === 0) return [{ level: orchestrator, isAnnounced: false }];
  return arrivals.flatMap(([{ level }, ways]) => {
    const isAnnounced = ways.has('announced');
    return level < limit || (level === limit && isAnnounced) ? { level, isAnnounced } : [];
  });
}

type Depth = { literal: Primitive } | { atLevel: (level: number) => Primitive };

function depthsOf(model: Model, carrier: Carrier): Depth[] {
  const depth = depthOf(model, carrier);
  if (depth) return [depth];
  if (carrier.slot?.expr.kind !== 'operation' || carrier.slot.expr.operator !== '?:') return [];
  const { expr, frame } = carrier.slot;
  const literals = expr.operands
    .slice(1)
    .flatMap((arm) => depthOf(model, { ...carrier, slot: { expr: arm, frame } }) ?? []);
  return literals.length === 2 && literals.every((each) => 'literal' in each && each.literal !== undefined)
    ? literals
    : [];
}

function depthOf({ context, entries }: Model, { slot, text }: Carrier): Depth | undefined {
  // A shell variable or a template's blank is filled in later.
  if (text !== undefined)
    return /^[\w.-]+$/.test(text) && !/^[A-Z_]+$/.test(text) ? { literal: text.replace(/\.$/, '') } : undefined;
  if (!slot) return undefined;
  const isOwnLevel = ({ fn, index, path }: Open): boolean =>
    entries.has(fn) && context.depthKey.matches(path.at(-1) ?? parameterName(fn.params[index]));
  const at = (level: number): { known: Primitive[]; uses: number } => {
    const { values, uses } = context.ev.assuming({ level, isOwnLevel }).measure(slot.expr, slot.frame);
    return { known: knownIn(values) ?? [], uses };
  };
  const { known, uses } = at(context.config.depth.limit);
  if (known.length !== 1) return undefined;
  return uses & Uses.level ? { atLevel: (level) => at(level).known[0] } : { literal: known[0] };
}

function problemWith(depth: Depth, parents: Parent[], config: Config['depth']): string | undefined {
  const { key } = config;
  if ('atLevel' in depth) {
    const problems = parents.map((parent) => {
      const value = depth.atLevel(parent.level);
      if (Number(value) === parent.level)
        return `This passes on the parent's own level as ${key}. A child runs one level deeper.`;
      return value === undefined ? undefined : problemWith({ literal: value }, [parent], config);
    });
    return problems.find(Boolean);
  }
  const { literal } = depth;
  const value = typeof literal === 'number' || /^-?\d+$/.test(String(literal)) ? Number(literal) : NaN;
  if (!Number.isInteger(value)) return `${key} is ${JSON.stringify(literal ?? null)}, which is not a whole number.`;
  if (value <= config.orchestrator)
    return `${key} is ${value}, but the orchestrator is level ${config.orchestrator}, so a subagent's is at least ${config.orchestrator + 1}.`;

  const levels = [...new Set(parents.map(({ level }) => level))].sort((a, b) => a - b);
  if (levels.length > 1) return `${key} is always ${value}, but this code runs at levels ${levels.join(' and ')}.`;
  const [level] = levels;
  if (level === undefined) return undefined;
  if (value <= level)
    return `${key} is ${value}, but this code itself runs at level ${level}. A child runs one level deeper.`;
  const isAnnounced = parents.some((parent) => parent.isAnnounced);
  if (value <= config.limit + Number(isAnnounced)) return undefined;
  return `${key} is ${value}, which is past the limit of ${config.limit + Number(isAnnounced)}${isAnnounced ? ' for a leaf' : ', and nothing announces a fan-out'}.`;
}
