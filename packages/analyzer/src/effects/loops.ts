// The loop of an agent that the project runs itself. A handler's call into it is the spawn, and not the run inside.
import { lazy } from '@subagent-doctrine/policy';
import type { CallGraph } from '../graph/call-graph.js';
import { callersOf, type Activation, type Edge, type Invocation } from '../graph/tokens.js';
import type { Call, Fn, Import } from '../ir/nodes.js';
import { addNew } from '../maps.js';
import { isCall, type HandledCode } from './runs.js';

const functionsOf = (activations: Iterable<Activation>): Set<Fn> => new Set([...activations].map(({ fn }) => fn));

export class Loops {
  /** The shared code whose ways in have been given out. */
  readonly #entered = new Set<Activation>();

  constructor(
    private readonly graph: CallGraph,
    private readonly code: HandledCode,
  ) {}

  /**
   * The calls by which handlers enter the loop of a run's agent: the code that other agents run too, and for one turn
   * the loop around it. Undefined when the run lies in no such code, so that it is the spawn itself.
   */
  entriesOf({ call, activation: start }: Invocation, isTurn: boolean): Edge[] | undefined {
    if (!this.code.has(start)) return [];
    const around = isTurn ? this.#around(start) : undefined;
    const isInLoop = (each: Activation): boolean => this.#shared().has(each.fn) || around?.has(each) === true;
    if (!isInLoop(start)) return undefined;

    const entered = around ? new Set<Activation>() : this.#entered;
    const pending = addNew(entered, start) ? [start] : [];
    const entries: Edge[] = [];
    for (const activation of pending) {
      for (const edge of this.code.callersOf(activation)) {
        if (!isInLoop(edge.from)) entries.push(edge);
        else if (addNew(entered, edge.from)) pending.push(edge.from);
      }
    }
    if (!isTurn || entries.length === 0) return entries;

    // Where the loop is seen to run tools, code that runs none only asks the model.
    const runsTools = ({ fn }: Activation): boolean => this.#toolRunners().has(fn);
    const isSeen =
      entries.some(({ to }) => runsTools(to)) ||
      this.graph.activationsOf(start.fn).some((each) => [...this.#around(each)].some(runsTools));
    return entries.filter((edge) => (isSeen ? runsTools(edge.to) : isRepeated(call) || takesTurns(edge, entered)));
  }

  /** The functions that a program, an unseen caller or a child runs past no handler, in whichever copy. */
  readonly #shared = lazy(() => {
    const { graph, code } = this;
    const live = [...graph.allActivations.values()].flat().filter((each) => each.isLive && !code.isHandler(each));
    return functionsOf(code.below(live.filter(({ isRoot, fn }) => isRoot || code.isChild(fn))));
  });

  /** The functions that lead to a call of a handler, past no other. */
  readonly #toolRunners = lazy(() => {
    const { graph, code } = this;
    const callers = (activation: Activation): Activation[] =>
      callersOf(activation).flatMap((edge) =>
        isCall(edge) && edge.args && !code.isHandler(edge.from) ? edge.from : [],
      );
    const runners = new Set([...code.handlers].flatMap((fn) => graph.activationsOf(fn)).flatMap(callers));
    for (const activation of runners) for (const from of callers(activation)) runners.add(from);
    return functionsOf(runners);
  });

  /** What lies under the nearest function that takes a turn in a loop, or else under its own. */
  #around(start: Activation): Set<Activation> {
    const { graph, code } = this;
    let top = start.fn.calls.some((call) => call.loop && !graph.idle.isIdle(call)) ? start : undefined;
    const reached = new Set([start]);
    for (const activation of reached) {
      if (top) break;
      const callers = code.isHandler(activation) || code.isChild(activation.fn) ? [] : callersOf(activation);
      top = callers.find(({ from, site }) => addNew(reached, from) && site.loop)?.from;
    }
    return code.below([top ?? start].filter((each) => !code.isHandler(each)));
  }
}

/** A loop that returns its call's result only tries again. */
const isRepeated = (site: Call | Import): boolean =>
  site.kind === 'call' && site.loop !== undefined && site.into?.kind !== 'exit';

/** Whether a loop or a recursion lies on a way through `code` that starts with this edge. One request is no agent. */
function takesTurns(entry: Edge, code: ReadonlySet<Activation>): boolean {
  const edges = new Set([entry]);
  const callers = new Map<Activation, number>();
  const onward = ({ outgoing }: Activation): Edge[] => outgoing.filter((edge) => isCall(edge) && code.has(edge.to));
  for (const { site, to } of edges) {
    if (isRepeated(site)) return true;
    callers.set(to, (callers.get(to) ?? 0) + 1);
    for (const edge of onward(to)) edges.add(edge);
  }
  // Calls are taken away from the top. Those of a cycle are never reached.
  const taken = [entry];
  for (const { to } of taken) {
    callers.set(to, (callers.get(to) ?? 0) - 1);
    if (callers.get(to) === 0) taken.push(...onward(to));
  }
  return taken.length < edges.size;
}
