// The agents that frameworks run as children: those that are declared, and the runs that a tool's handler starts.
import type { Activation, Edge, Invocation } from '../graph/tokens.js';
import type { Call, Fn } from '../ir/nodes.js';
import { contains, encloses, excerpt } from '../ir/queries.js';
import type { Agent } from '../models/frameworks/framework.js';
import { ADAPTERS } from '../models/spawners.js';
import type { Frame } from '../values/frames.js';
import { argumentValues } from '../values/slots.js';
import type { Value } from '../values/values.js';
import { readAgent, toolsOf } from './agent-reading.js';
import { loopReader } from './call-spawns.js';
import { launch, type Context } from './context.js';
import { declaredChildren } from './declared-children.js';
import { Loops } from './loops.js';
import { Payload } from './payload.js';
import { isConfigured } from './recognise.js';
import { HandledCode } from './runs.js';
import { spawnReading, type SpawnReading, type SpawnSite } from './spawn.js';
import { descendants, DIRECT, summarise } from './summaries.js';
import { handlersOf, toolsIn, type Tools } from './tools.js';
import type { FrameworkCall, Uses } from './uses.js';

type Run = FrameworkCall & { agent: Agent; handlers: Activation[]; hasHiddenTools: boolean };

const functionsOf = (activations: Iterable<Activation>): Fn[] => [...activations].map(({ fn }) => fn);

/** The call that is handed a tool, or else the tool's own place. */
function makingOf(handler: Fn, around: Fn): Partial<Call> {
  const { file, start, end } = handler;
  return (
    around.calls.find((call) => contains(call, handler)) ?? {
      file,
      start,
      end,
      fn: around,
      path: undefined,
      loop: undefined,
      args: [],
    }
  );
}

export class FrameworkSpawns {
  readonly sites: SpawnSite[] = [];
  /** Runs that are themselves the child of an adapter. */
  readonly ownRuns: SpawnSite[] = [];
  readonly #runs: Run[];
  readonly #managed: Tools;
  /** The code that runs as a child, or that starts one. A run in there is that child's own. */
  readonly #children: Set<Fn>;
  /** The handlers that an adapter makes into a child. */
  readonly #adapted = new Set<Fn>();
  readonly #built = new Set<Activation>();

  /** `called` are the spawns that are found already. */
  constructor(
    private readonly context: Context,
    private readonly uses: Uses,
    packaged: Invocation[],
    private readonly called: SpawnSite[],
  ) {
    const { ev, tools, wanted } = context;
    const adapterCalls = packaged.filter(({ externals }) =>
      externals.some(({ module, name }) => module === ADAPTERS && name === 'withDoctrine'),
    );
    const adapted = adapterCalls.flatMap((each) => this.#argumentsOf(each));
    // Around an agent's options, an adapter holds the declared children and not the agent's tools.
    const isTool = (value: Value): boolean => value.kind !== 'object' || handlersOf(ev, [value]).length > 0;
    this.#managed = toolsIn(ev, adapted.filter(isTool));
    this.#children = new Set([
      ...context.entries,
      ...context.spawners.flatMap(({ symbol }) => symbol?.functions ?? []),
      ...called.flatMap(({ root }) => descendants(root).flatMap(({ reading }) => functionsOf(reading.bodies))),
    ]);
    this.#runs = uses.calls.flatMap((known) => {
      const { run } = known.framework;
      const agent = run?.callee.test(known.callee) ? run.agent(uses.of(known)) : undefined;
      if (!agent) return [];
      const { handlers, isOpen } = toolsOf(ev, agent);
      for (const [{ fn }, name] of handlers) tools.add(fn, name);
      return { ...known, agent, handlers: [...handlers.keys()], hasHiddenTools: isOpen && handlers.size === 0 };
    });
    if (!tools.isEmpty) for (const { invocation } of this.#runs) wanted.hot.add(invocation.call.fn);

    for (const known of uses.calls) {
      const { children, asTool } = known.framework;
      if (children?.callee.test(known.callee)) this.sites.push(...declaredChildren(context, uses, known, adapted));
      else if (asTool?.callee.test(known.callee))
        this.sites.push(this.#site(known, 'as-tool', DIRECT, this.#managed.agents.includes(known.invocation.call)));
    }
    const before = adapterCalls.length > 0 ? this.#handledCode() : undefined;
    const inHandlers = new Set(this.#runs.filter(({ invocation }) => before?.has(invocation.activation)));
    this.#addAdapters(adapterCalls, [...inHandlers]);
    if (this.#runs.length === 0) return;
    // The loops come first, since any other run inside one is that agent's too.
    const loops = new Loops(context.graph, this.#handledCode());
    const others = new Set(this.#runs.filter((run) => !this.#addLoopEntries(run, loops)));
    for (const { root } of this.sites)
      for (const { fn } of root.reading.reloads ? [] : (root.reading.shared ?? [])) this.#children.add(fn);
    const handled = this.#handledCode();
    const managed = new Set(functionsOf(this.#managed.handlers.keys()));
    const unmanaged = handled.under(tools.handlers.filter((fn) => !managed.has(fn) && !this.#adapted.has(fn)));
    for (const run of this.#runs) {
      const { activation } = run.invocation;
      if (this.#isChild(run)) this.sites.push(this.#site(run, 'run', undefined, false));
      else if (run.framework.run?.isRootOtherwise) continue;
      else if (handled.has(activation) && others.has(run))
        this.sites.push(this.#site(run, 'run', handled, !unmanaged.has(activation)));
      else this.#addOwnRun(run, inHandlers.has(run) && !handled.has(activation) ? handled : undefined);
    }
  }

  #argumentsOf({ call, activation }: Invocation): Value[] {
    const { ev } = this.context;
    return argumentValues(ev, call, ev.frames.closed(activation));
  }

  #handledCode(): HandledCode {
    const { graph, tools } = this.context;
    const handlers = new Set(tools.handlers.filter((fn) => !this.#adapted.has(fn)));
    const children = new Set([...this.#children, ...this.#adapted]);
    return new HandledCode(graph, handlers, (fn) => children.has(fn));
  }

  /** An adapter makes a tool's handler the child. One that a child holds is judged by the run inside it instead. */
  #addAdapters(calls: Invocation[], inHandlers: Run[]): void {
    const { context } = this;
    const held = new Set(
      functionsOf([
        ...this.sites.flatMap(({ root }) => root.reading.bodies),
        ...inHandlers.flatMap((run) => run.handlers),
      ]),
    );
    for (const invocation of calls) {
      const { call } = invocation;
      const wrapped = this.#argumentsOf(invocation).filter(
        (value) =>
          value.kind === 'external' || (value.kind !== 'function' && handlersOf(context.ev, [value]).length > 0),
      );
      const bodies = [...toolsIn(context.ev, wrapped).handlers.keys()].filter(({ fn }) => !held.has(fn));
      if (bodies.length === 0) continue;
      const repair = { kind: 'manual', reason: 'The adapter carries the depth.' } as const;
      const root = summarise(context, invocation, () =>
        spawnReading('adapter', new Payload(context, call), repair, { bodies, isManaged: true }),
      );
      this.sites.push({ invocation, call, root, under: undefined, route: 'adapter', name: excerpt(call.callee) });
      for (const { fn } of bodies) this.#adapted.add(fn);
    }
  }

  #isChild(run: Run): boolean {
    return isConfigured(this.context, run.invocation) || run.framework.run?.isChild?.(this.uses.of(run)) === true;
  }

  /** Says whether the run is the model call of a loop. */
  #addLoopEntries(run: Run, loops: Loops): boolean {
    const isTurn = run.agent.isTurn === true;
    const hasTools = isTurn || run.agent.tools?.some(({ list }) => list.isWritten) === true;
    const entries = hasTools && !this.#isChild(run) ? loops.entriesOf(run.invocation, isTurn) : undefined;
    for (const edge of entries ?? []) this.#addLoopEntry(edge, run);
    return entries !== undefined;
  }

  /** A run that is no spawn. `adapted` is given where an adapter's child is this very run. */
  #addOwnRun(run: Run, adapted: HandledCode | undefined): void {
    const { context, uses } = this;
    const { invocation, framework } = run;
    for (const handler of run.handlers)
      launch(context, invocation, handler, (ev, frame) =>
        toolsOf(ev, framework.run?.agent(uses.of(run, frame, ev)) ?? {}),
      );
    if (run.hasHiddenTools) this.#launchBuiltTools(invocation.call);
    // What it is handed still counts.
    if (adapted) this.ownRuns.push(this.#site(run, 'run', adapted, true));
  }

  /** Where a run's tools cannot be followed, those that the function around it builds are taken to be them. */
  #launchBuiltTools(run: Call): void {
    const { context } = this;
    const { graph, tools, ev } = context;
    const handlers = tools.handlers.filter((fn) => graph.hot.has(fn)).flatMap((fn) => graph.activationsOf(fn));
    for (const handler of handlers.filter((each) => !this.#built.has(each))) {
      const { outer, fn } = handler;
      const above = new Set(outer ? [outer] : []);
      for (const activation of above)
        for (const { from, kind } of tools.has(activation.fn) ? [] : ev.frames.callersOf(activation))
          if (kind === 'call') above.add(from);
      const isBuilt = [...above].some((each) => each.outer && encloses(each.fn, run.fn));
      if (!outer || !isBuilt) continue;
      this.#built.add(handler);
      launch(context, { call: { ...run, ...makingOf(fn, outer.fn) }, activation: outer }, handler);
    }
  }

  #addLoopEntry(edge: Edge, { framework }: Run): void {
    const { context } = this;
    const { link, to, kind } = edge;
    if (!link || kind !== 'call' || link.invocation.call.written || !edge.args?.length) return;
    const { invocation } = link;
    const { call } = invocation;
    // A function that makes a child in another way is only running that child.
    const isKnown = ({ root }: SpawnSite): boolean => encloses(root.call.fn, call.fn);
    if (this.called.some(isKnown) || this.sites.some((site) => site.call === call && site.invocation === invocation))
      return;
    const root = summarise(context, invocation, loopReader(context, invocation, framework.name, to));
    this.sites.push({ invocation, call, root, under: undefined, route: framework.name, name: excerpt(call.callee) });
  }

  #site(known: FrameworkCall, form: 'run' | 'as-tool', under: SpawnSite['under'], isManaged: boolean): SpawnSite {
    const { context, uses } = this;
    const { invocation, framework } = known;
    const { call } = invocation;
    const model = form === 'run' ? framework.run : framework.asTool;
    const isShared = (making: Call): boolean =>
      this.#runs.some(
        (other) =>
          other.invocation.call !== call &&
          other.agent.resumes?.some(({ values }) =>
            values.some((value) => 'origin' in value && value.origin === making),
          ),
      );
    const read = (frame: Frame, top: Call): SpawnReading => {
      const agent = model?.agent(uses.of(known, frame)) ?? {};
      const reading = readAgent(context, agent, { framework, form, call, top, isManaged, isShared });
      // The tools that any caller gives it.
      if (reading.hasHiddenTools)
        reading.bodies = [...toolsOf(context.ev, model?.agent(uses.of(known)) ?? {}).handlers.keys()];
      return reading;
    };
    const root = summarise(context, invocation, read, {
      follows: (edge) =>
        !(under instanceof HandledCode) ||
        edge.kind === 'callback' ||
        (under.has(edge.from) && !under.isHandler(edge.to)),
    });
    return { invocation, call, root, under, route: framework.name, name: excerpt(call.callee), framework };
  }
}
