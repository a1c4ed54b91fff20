// What happens during the call that starts a child, short of the child's own code.
import type { Model, PlacedSpawn } from '../agents/model.js';
import { HandledCode } from '../effects/runs.js';
import { edgesOf, type Activation, type Invocation } from '../graph/tokens.js';
import type { Call } from '../ir/nodes.js';
import { contains } from '../ir/queries.js';
import { addNew, cached } from '../maps.js';
import { RUNTIME } from '../models/spawners.js';

interface Inside {
  runsChild: boolean;
  /** The other spawns that the callee makes. */
  spawns: PlacedSpawn[];
  /** The first thing that must keep the parent's level: a write to memory, a question to the runtime, or a spawn in an argument. */
  bookkeeping: Call | undefined;
}

const SAME_AT_ANY_LEVEL = ['onEvent', 'contractPrompt'];
/** `fix` rewrites these where the call itself has them. */
const DEPTH_CALLS = ['nextDepth', 'currentDepth'];

const indexes = new WeakMap<Model, { spawns: Map<Call, PlacedSpawn>; writes: Set<Call>; insides: Map<Call, Inside> }>();

const childrensCode = new WeakMap<Model, HandledCode>();

export function insideOf(model: Model, site: PlacedSpawn, call: Call): Inside {
  const { entries, context } = model;
  const { spawns, writes, insides } = cached(indexes, model, () => ({
    spawns: new Map(model.spawns.flatMap((each) => (each.definition ? [] : [[each.root.call, each] as const]))),
    writes: new Set(model.writes.map(({ route }) => route.call)),
    insides: new Map<Call, Inside>(),
  }));

  function follow(starts: Invocation[]): Inside {
    const inside: Inside = { runsChild: false, spawns: [], bookkeeping: undefined };
    const seen = new Set<Activation>();
    for (const invocation of starts) {
      const other = invocation.call === site.root.call ? undefined : spawns.get(invocation.call);
      if (other && ((other.isInsideSpawner && other.framework) || isChildsOwnCall(model, other)))
        inside.runsChild = true;
      else if (other) inside.spawns.push(other);
      if (other && !other.isInsideSpawner) continue;

      const harmless = [...SAME_AT_ANY_LEVEL, ...(contains(call, invocation.call) ? DEPTH_CALLS : [])];
      const asksRuntime = invocation.externals.some(
        ({ module, name }) => module === RUNTIME && !harmless.includes(name),
      );
      if (asksRuntime || writes.has(invocation.call)) inside.bookkeeping ??= invocation.call;
      for (const { to } of edgesOf(invocation)) {
        // A spawner that leads back to its caller runs the same loop again.
        const isChild = entries.has(to.fn) || context.tools.has(to.fn) || to.fn === call.fn;
        inside.runsChild ||= isChild;
        const isLoop = site.root.reading.shared?.includes(to) === true;
        if ((!isChild || isLoop) && addNew(seen, to)) starts.push(...to.invocations.values());
      }
    }
    return inside;
  }

  return cached(insides, call, () => {
    const own = context.graph.activationsOf(call.fn).flatMap(({ invocations }) => [...invocations.values()]);
    const callee = follow(own.filter((each) => each.call === call));
    const given = follow(own.filter((each) => each.call !== call && !each.call.written && contains(call, each.call)));
    return { ...callee, bookkeeping: callee.bookkeeping ?? given.bookkeeping ?? given.spawns[0]?.root.call };
  });
}

/** Whether a run that a tool reaches is also reached, past no tool, by a spawner or by a child's code. */
export function isChildsOwnCall(model: Model, { framework, under, invocation }: PlacedSpawn): boolean {
  const { graph, tools, spawners } = model.context;
  const findChildrensCode = (): HandledCode => {
    const starts = [...model.entries, ...spawners.flatMap(({ symbol }) => symbol?.functions ?? [])];
    return new HandledCode(graph, new Set(starts.filter((fn) => !tools.has(fn))), (fn) => tools.has(fn));
  };
  if (!framework || !under) return false;
  return cached(childrensCode, model, findChildrensCode).has(invocation.activation);
}
