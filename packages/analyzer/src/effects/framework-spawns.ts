// Children that are declared to a framework, and agent runs that a tool's handler starts.
import type { Activation, Edge, External, Invocation } from '../graph/tokens.js';
import type { Call, Fn } from '../ir/nodes.js';
import { excerpt } from '../ir/queries.js';
import { addNew } from '../maps.js';
import { isAgentTool, PLUMBING_KEYS, PROMPT_KEYS, type Framework } from '../models/frameworks.js';
import { ADAPTERS } from '../models/spawners.js';
import type { Evaluator } from '../values/evaluator.js';
import type { Frame } from '../values/frames.js';
import { elementsOf, membersOf } from '../values/members.js';
import { property, slotsOf, valuesOf } from '../values/slots.js';
import { isNullish, isOpaque, type ObjectValue, type Slot, type Value } from '../values/values.js';
import { launch, type Context } from './context.js';
import { Payload } from './payload.js';
import { spawnReading, type SpawnReading, type SpawnSite } from './spawn.js';
import { descendants, DIRECT, summarise, type Reading, type Route, type Summary } from './summaries.js';
import { argumentValues, frameworkOf, handlersOf, toolsIn, type Tools } from './tools.js';

interface Use {
  invocation: Invocation;
  call: Call;
  /** The frame for any of its callers. */
  frame: Frame;
  callee: External;
  framework: Framework;
}

const functionsOf = (activations: Activation[]): Fn[] => activations.map(({ fn }) => fn);
const isDoctrine = (value: Value): boolean => value.kind === 'label' && value.label === 'doctrine';

/** `bodies` is the code that is already known to run as a child. A run in there is that child's own. */
export function findFrameworkSpawns(
  context: Context,
  invocations: Invocation[],
  bodies: ReadonlySet<Fn>,
): Record<'sites' | 'ownRuns', SpawnSite[]> {
  const { ev } = context;
  const argumentsOf = ({ call, activation }: Invocation): Value[] =>
    argumentValues(ev, call, ev.frames.closed(activation));
  const adapterCalls = invocations.filter(({ externals }) =>
    externals.some(({ module, name }) => module === ADAPTERS && name === 'withDoctrine'),
  );
  const uses = invocations.flatMap((invocation) =>
    invocation.externals.flatMap((callee): Use | [] => {
      const framework = frameworkOf(callee);
      return framework
        ? { invocation, call: invocation.call, frame: ev.frames.closed(invocation.activation), callee, framework }
        : [];
    }),
  );
  const adapted = adapterCalls.flatMap(argumentsOf);
  const managed = toolsIn(ev, adapted);
  const runs = uses.filter(({ callee, framework }) => framework.run.test(callee.name));
  const handlersOfAgent = (run: Use): Activation[] => toolsOfAgent(ev, run, run.frame).handlers;
  const handlers = new Set(
    functionsOf([
      ...uses.flatMap(({ invocation, callee, framework }) =>
        framework.tool.test(callee.name) ? handlersOf(ev, argumentsOf(invocation)) : [],
      ),
      ...runs.flatMap(handlersOfAgent),
    ]),
  );
  if (handlers.size > 0) for (const { call } of runs) context.wanted.hot.add(call.fn);

  const sites = uses.flatMap((use) => {
    if (use.framework.children?.callee.test(use.callee.name)) return declaredChildren(context, use, adapted);
    return use.framework.asTool?.test(use.callee.name)
      ? agentSite(context, use, [DIRECT], managed.agents.includes(use.call))
      : [];
  });
  const inHandlers = runs.filter((run) => routesFromHandlers(ev, run, handlers, bodies).routes.size > 0);
  const heldByChildren = new Set(
    functionsOf([...sites.flatMap(({ root }) => root.reading.bodies), ...inHandlers.flatMap(handlersOfAgent)]),
  );
  // An adapter makes a tool's handler the child. One that a child holds is judged by the run inside it instead.
  const children = new Set(bodies);
  const ownRuns: SpawnSite[] = [];
  for (const invocation of adapterCalls) {
    const wrapped = argumentsOf(invocation).filter(
      (value) => value.kind === 'external' || handlersOf(ev, [value]).length > 0,
    );
    const own = toolsIn(ev, wrapped).handlers.filter(({ fn }) => !heldByChildren.has(fn));
    if (own.length > 0) sites.push(adapterSite(context, invocation, own));
    for (const { fn } of own) {
      handlers.delete(fn);
      children.add(fn);
    }
  }
  for (const run of runs) {
    const { routes, edges } = routesFromHandlers(ev, run, handlers, children);
    const isManaged = [...routes.keys()].every(({ fn }) => functionsOf(managed.handlers).includes(fn));
    if (routes.size > 0) sites.push(agentSite(context, run, [...routes.values()], isManaged, edges));
    else for (const handler of handlersOfAgent(run)) launch(context, run.invocation, handler);
    // The adapter's child is this very run, so it is no second spawn. What it is handed still counts.
    if (routes.size === 0 && inHandlers.includes(run)) ownRuns.push(agentSite(context, run, [], true, edges));
  }
  markAgentsHeldByChildren(ev, sites, uses);
  return { sites, ownRuns };
}

function adapterSite(context: Context, invocation: Invocation, bodies: Activation[]): SpawnSite {
  const { call } = invocation;
  const repair = { kind: 'manual', reason: 'The adapter carries the depth.' } as const;
  const root = summarise(context, invocation, () =>
    spawnReading('adapter', new Payload(context, call), repair, { bodies, isManaged: true }),
  );
  return { invocation, call, root, routes: undefined, route: 'adapter', name: excerpt(call.callee) };
}

/** The nearest tool handlers above a run, and the edges that lead from them to it. */
function routesFromHandlers(
  ev: Evaluator,
  { invocation }: Use,
  handlers: Set<Fn>,
  bodies: ReadonlySet<Fn>,
): { routes: Map<Activation, Route>; edges: Set<Edge> } {
  const reached = new Map<Activation, Route>(handlers.size > 0 ? [[invocation.activation, DIRECT]] : []);
  const routes = new Map<Activation, Route>();
  const edges = new Set<Edge>();
  for (const [activation, parent] of reached) {
    if (handlers.has(activation.fn)) routes.set(activation, parent);
    if (handlers.has(activation.fn) || bodies.has(activation.fn)) continue;
    for (const edge of ev.frames.callersOf(activation))
      if (!reached.has(edge.from)) reached.set(edge.from, { edge, parent, repeats: [] });
  }
  for (const first of routes.values())
    for (let route: Route | undefined = first; route?.edge && addNew(edges, route.edge);) route = route.parent;
  return { routes, edges };
}

/** The options that the agent behind a call was made with. */
function definitionsOf(ev: Evaluator, { call, callee, framework }: Use, frame: Frame): Slot[] {
  const isRun = framework.run.test(callee.name);
  const agents =
    isRun && framework.runArguments[0] === 'agent'
      ? valuesOf(ev, slotsOf(call.args, frame)[0])
      : ev.evaluate(call.callee, frame);
  const chain = (value: Value): Slot[] =>
    value.kind === 'external' && value.made
      ? [...chain(value.made.callee), ...slotsOf(value.made.call.args.slice(0, 1), value.made.frame)]
      : [];
  return agents.flatMap(chain);
}

function toolsOfAgent(ev: Evaluator, use: Use, frame: Frame): Tools {
  const slots = [...definitionsOf(ev, use, frame), ...slotsOf(use.call.args.slice(0, 1), frame)];
  const options = slots.flatMap((slot) => valuesOf(ev, slot)).filter(({ kind }) => kind === 'object');
  const lists = [
    ...membersOf(ev, options, 'tools'),
    ...membersOf(ev, options, 'options', 'tools'),
    ...membersOf(ev, options, 'options', 'mcpServers'),
  ];
  return toolsIn(ev, lists);
}

/** A run in a handler, or an agent that is made into a tool. */
function agentSite(context: Context, use: Use, routes: Route[], isManaged: boolean, edges?: Set<Edge>): SpawnSite {
  const { ev } = context;
  const { invocation, call, framework } = use;
  const form = edges ? 'run' : 'as-tool';
  const { handlers, names } = toolsOfAgent(ev, use, use.frame);
  const read = (frame: Frame, top: Call): SpawnReading => {
    const payload = new Payload(context, top);
    for (const [index, slot] of slotsOf(call.args, frame).entries()) {
      const role = edges ? framework.runArguments[index] : 'options';
      if (role === 'text' || role === 'options') payload.add(slot, role, PLUMBING_KEYS);
    }
    for (const definition of definitionsOf(ev, use, frame))
      for (const key of PROMPT_KEYS) payload.add(property(definition, key), 'text');
    return spawnReading(
      framework.name,
      payload,
      { kind: 'framework', framework: framework.name, form },
      { bodies: handlers, isManaged },
    );
  };
  const root = summarise(context, invocation, read, {
    follows: edges && ((edge) => edge.kind === 'callback' || edges.has(edge)),
  });
  const named = names.find(isAgentTool);
  const spawningTool = named === undefined ? undefined : { name: named, isInherited: false };
  return { invocation, call, root, routes, route: framework.name, name: excerpt(call.callee), framework, spawningTool };
}

function markAgentsHeldByChildren(ev: Evaluator, sites: SpawnSite[], uses: Use[]): void {
  for (const site of sites) {
    const use = site.definition ? undefined : uses.find(({ invocation }) => invocation === site.invocation);
    for (const agent of use ? toolsOfAgent(ev, use, use.frame).agents : []) {
      site.spawningTool ??= { name: excerpt(agent.callee), isInherited: false };
      for (const held of sites) held.isHeldByChild ||= held.call === agent;
    }
  }
}

interface Declarations extends Reading {
  /** The values along the path to the children: the call's options first. */
  holders: Value[][];
  children: Value[];
}

function declaredChildren(context: Context, use: Use, adapted: Value[]): SpawnSite[] {
  const { ev } = context;
  const { call, framework } = use;
  const read = (frame: Frame): Declarations => {
    const holders = [valuesOf(ev, slotsOf(call.args, frame)[0])];
    for (const key of framework.children?.path ?? []) holders.push(membersOf(ev, holders.at(-1) ?? [], key));
    const lists = holders.at(-1) ?? [];
    const children = lists.flatMap((list) => (isOpaque(list) ? list : elementsOf(ev, list)));
    return { holders, children, open: children.filter((value) => value.kind === 'open'), key: '' };
  };
  const seen = new Set<unknown>();
  return descendants(summarise(context, use.invocation, read)).flatMap((node) => {
    const { children, holders } = node.reading;
    const isWritten = holders
      .at(-2)
      ?.some(
        (value) => value.kind === 'object' && value.parts.some(({ key }) => key === framework.children?.path.at(-1)),
      );
    const isHidden = children.some((child) => isOpaque(child) && (child.kind !== 'open' || node.children.length === 0));
    if (isWritten && isHidden) context.cannotTell(call, 'The definitions of its child agents cannot be seen into.');
    return children.flatMap((child) => {
      if (child.kind !== 'object' || !addNew(seen, child.frame.activation.outer ? child : child.origin)) return [];
      const isManaged =
        holders.flat().some(isDoctrine) ||
        adapted.some((value) => value.kind === 'object' && value.origin === child.origin);
      return childSite(context, use, node, child, isManaged);
    });
  });
}

function childSite(
  context: Context,
  { invocation, call, framework }: Use,
  node: Summary<Declarations>,
  child: ObjectValue,
  isManaged: boolean,
): SpawnSite | [] {
  const { ev } = context;
  const definition = child.origin;
  if (!definition) return [];
  const payload = new Payload(context, definition);
  payload.addValue(child, { expr: definition, frame: child.frame }, 'options', [...PLUMBING_KEYS, 'description']);

  const lists = membersOf(ev, [child], 'tools');
  const { handlers, names } = toolsIn(ev, lists);
  const denied = membersOf(ev, [child], 'disallowedTools');
  const isDenied = denied.some(isOpaque) || toolsIn(ev, denied).names.some(isAgentTool);
  const isInherited = framework.children?.inheritsAgentTool === true && lists.every(isNullish);
  const toolName = isInherited ? 'Agent' : names.find(isAgentTool);
  const servers = membersOf(ev, node.reading.holders.at(-2) ?? [], 'mcpServers');
  const isGiven = (tool: string): boolean =>
    names.some((name) => name.endsWith(`__${tool}`) || /^mcp__(?:(?!__).)+(?:__\*)?$/.test(name));
  const bodies = [...handlers, ...toolsIn(ev, servers, isGiven).handlers];

  const reading = spawnReading(
    framework.name,
    payload,
    { kind: 'framework', framework: framework.name, form: 'definition' },
    { bodies, isManaged },
  );
  const root = { ...node, reading, parent: undefined, children: [], repeats: [], isRepeat: false };
  const key =
    definition.into?.kind === 'entry'
      ? definition.into.key
      : definition.into?.kind === 'binding'
        ? definition.into.name
        : undefined;
  const [given] = toolsIn(ev, membersOf(ev, [child], 'name')).names;
  const name = given ?? (typeof key === 'string' ? key : 'child agent');
  const spawningTool = toolName === undefined || isDenied ? undefined : { name: toolName, isInherited };
  return { invocation, call, root, routes: [node], route: framework.name, name, definition, framework, spawningTool };
}
