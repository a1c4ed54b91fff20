// Children that are declared to a framework, and agent runs that a tool's handler starts.
import type { Call, Fn } from '../ir/nodes.js';
import { isAgentTool, PLUMBING_KEYS, PROMPT_KEYS, type Framework } from '../models/frameworks.js';
import { ADAPTERS } from '../models/spawners.js';
import { valuesOf, type Evaluation } from '../values/context.js';
import { property, slotsOf } from '../values/lists.js';
import { elementsOf, membersOf } from '../values/members.js';
import { extend, NO_CALLERS, type Edge, type Trace } from '../graph/trace.js';
import {
  isExternal,
  isNullish,
  isOpaque,
  type External,
  type Frame,
  type ObjectValue,
  type Slot,
  type Value,
} from '../values/values.js';
import { addNew } from '../maps.js';
import { excerpt, type Context } from './context.js';

import { descendants, lift, type Lifted, type Reading } from './lift.js';
import { Payload } from './payload.js';
import { spawnReading, type SpawnReading, type SpawnSite } from './spawn.js';
import { argumentValues, frameworkOf, handlersOf, toolsIn, type Tools } from './tools.js';

interface Use {
  call: Call;
  callee: External;
  framework: Framework;
}

const isDoctrine = (value: Value): boolean => value.kind === 'label' && value.label === 'doctrine';

/** `bodies` is the code that is already known to run as a child. A run in there is that child's own. */
export function findFrameworkSpawns(
  context: Context,
  calls: [Call, Value[]][],
  bodies: ReadonlySet<Fn>,
): Record<'sites' | 'ownRuns', SpawnSite[]> {
  const { ev, graph } = context;
  const uses: Use[] = [];
  const adapterCalls: Call[] = [];
  for (const [call, callees] of calls) {
    if (callees.some((callee) => isExternal(callee, ADAPTERS, 'withDoctrine'))) adapterCalls.push(call);
    for (const callee of callees) {
      const framework = callee.kind === 'external' ? frameworkOf(callee) : undefined;
      if (framework && callee.kind === 'external') uses.push({ call, callee, framework });
    }
  }
  const adapted = adapterCalls.flatMap((call) => argumentValues(ev, call, ev.base));
  const managed = toolsIn(ev, adapted);
  const runs = uses.filter(({ callee, framework }) => framework.run.test(callee.name));
  const handlers = new Set([
    ...uses.flatMap(({ call, callee, framework }) =>
      framework.tool.test(callee.name) ? handlersOf(ev, argumentValues(ev, call, ev.base)) : [],
    ),
    ...runs.flatMap((run) => toolsOfAgent(ev, run, ev.base).handlers),
  ]);

  const sites = uses.flatMap((use) => {
    if (use.framework.children?.callee.test(use.callee.name)) return declaredChildren(context, use, adapted);
    return use.framework.asTool?.test(use.callee.name)
      ? agentSite(context, use, [NO_CALLERS], managed.agents.includes(use.call))
      : [];
  });
  const inHandlers = runs.filter((run) => pathsToHandlers(context, run.call, handlers, bodies).traces.size > 0);
  const heldByChildren = new Set([
    ...sites.flatMap(({ root }) => root.reading.bodies),
    ...inHandlers.flatMap((run) => toolsOfAgent(ev, run, ev.base).handlers),
  ]);
  // An adapter makes a tool's handler the child. One that a child holds is judged by the run inside it instead.
  const children = new Set(bodies);
  const ownRuns: SpawnSite[] = [];
  for (const call of adapterCalls) {
    const wrapped = argumentValues(ev, call, ev.base).filter(
      (value) => value.kind === 'external' || handlersOf(ev, [value]).length > 0,
    );
    const own = toolsIn(ev, wrapped).handlers.filter((handler) => !heldByChildren.has(handler));
    if (own.length > 0) sites.push(adapterSite(context, call, own));
    for (const handler of own) {
      handlers.delete(handler);
      children.add(handler);
    }
  }
  for (const run of runs) {
    const { traces, edges } = pathsToHandlers(context, run.call, handlers, children);
    const isManaged = [...traces.keys()].every((handler) => managed.handlers.includes(handler));
    if (traces.size > 0) sites.push(agentSite(context, run, [...traces.values()], isManaged, edges));
    else for (const handler of toolsOfAgent(ev, run, ev.base).handlers) graph.connect(run.call, handler);
    // The adapter's child is this very run, so it is no second spawn. What it is handed still counts.
    if (traces.size === 0 && inHandlers.includes(run)) ownRuns.push(agentSite(context, run, [], true, edges));
  }
  markAgentsHeldByChildren(ev, sites, uses);
  return { sites, ownRuns };
}

function adapterSite(context: Context, call: Call, bodies: Fn[]): SpawnSite {
  const repair = { kind: 'manual', reason: 'The adapter carries the depth.' } as const;
  const root = lift(context, call, () =>
    spawnReading('adapter', new Payload(context, call), repair, { bodies, isManaged: true }),
  );
  return { call, root, traces: [NO_CALLERS], route: 'adapter', name: excerpt(call.callee) };
}

/** The nearest tool handlers above a call, and the edges that lead to them. */
function pathsToHandlers(
  { graph }: Context,
  call: Call,
  handlers: Set<Fn>,
  bodies: ReadonlySet<Fn>,
): { traces: Map<Fn, Trace>; edges: Set<Edge> } {
  const reached = new Map<Fn, Trace>(handlers.size > 0 ? [[call.fn, NO_CALLERS]] : []);
  const traces = new Map<Fn, Trace>();
  for (const [fn, trace] of reached) {
    if (handlers.has(fn)) traces.set(fn, trace);
    if (handlers.has(fn) || bodies.has(fn)) continue;
    for (const edge of graph.callersOf(fn))
      if (!reached.has(edge.site.fn)) reached.set(edge.site.fn, extend(trace, edge, true));
  }
  return { traces, edges: new Set([...traces.values()].flatMap(({ stack }) => stack)) };
}

/** The options that the agent behind a call was made with. */
function definitionsOf(ev: Evaluation, { call, callee, framework }: Use, frame: Frame): Slot[] {
  const isRun = framework.run.test(callee.name);
  const agents = isRun && framework.runArguments[0] === 'agent' ? valuesOf(ev, slotsOf(call.args, frame)[0]) : [callee];
  const chain = (value: Value): Slot[] =>
    value.kind === 'external' && value.made
      ? [...chain(value.made.callee), ...slotsOf(value.made.call.args.slice(0, 1), value.made.frame)]
      : [];
  return agents.flatMap(chain);
}

function toolsOfAgent(ev: Evaluation, use: Use, frame: Frame): Tools {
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
function agentSite(context: Context, use: Use, traces: Trace[], isManaged: boolean, edges?: Set<Edge>): SpawnSite {
  const { ev } = context;
  const { call, framework } = use;
  const form = edges ? 'run' : 'as-tool';
  const read = (frame: Frame, top: Call): SpawnReading => {
    const payload = new Payload(context, top);
    for (const [index, slot] of slotsOf(call.args, frame).entries()) {
      const role = edges ? framework.runArguments[index] : 'options';
      if (role === 'text' || role === 'options') payload.add(slot, role, PLUMBING_KEYS);
    }
    for (const definition of definitionsOf(ev, use, frame))
      for (const key of PROMPT_KEYS) payload.add(property(definition, key), 'text');
    const { handlers } = toolsOfAgent(ev, use, frame);
    return spawnReading(
      framework.name,
      payload,
      { kind: 'framework', framework: framework.name, form },
      { bodies: handlers, isManaged },
    );
  };
  const root = lift(context, call, read, edges && ((edge) => edge.kind === 'callback' || edges.has(edge)));
  const named = toolsOfAgent(ev, use, ev.base).names.find(isAgentTool);
  const spawningTool = named === undefined ? undefined : { name: named, isInherited: false };
  return { call, root, traces, route: framework.name, name: excerpt(call.callee), framework, spawningTool };
}

function markAgentsHeldByChildren(ev: Evaluation, sites: SpawnSite[], uses: Use[]): void {
  for (const site of sites) {
    const use = site.definition ? undefined : uses.find(({ call }) => call === site.call);
    for (const agent of use ? toolsOfAgent(ev, use, ev.base).agents : []) {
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
    return { holders, children, open: children.filter((value) => value.kind === 'open'), gist: '' };
  };
  const seen = new Set<unknown>();
  return descendants(lift(context, call, read)).flatMap((node) => {
    const { children, holders } = node.reading;
    const isWritten = holders
      .at(-2)
      ?.some(
        (value) => value.kind === 'object' && value.entries.some(({ key }) => key === framework.children?.path.at(-1)),
      );
    const isHidden = children.some((child) => isOpaque(child) && (child.kind !== 'open' || node.children.length === 0));
    if (isWritten && isHidden) context.cannotTell(call, 'The definitions of its child agents cannot be seen into.');
    return children.flatMap((child) => {
      if (child.kind !== 'object' || !addNew(seen, child.frame.fn ? child : child.origin)) return [];
      const isManaged =
        holders.flat().some(isDoctrine) ||
        adapted.some((value) => value.kind === 'object' && value.origin === child.origin);
      return childSite(context, use, node, child, isManaged);
    });
  });
}

function childSite(
  context: Context,
  { call, framework }: Use,
  node: Lifted<Declarations>,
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
  const root = { trace: node.trace, call: node.call, reading, parent: undefined, children: [], isRepeat: false };
  const key =
    definition.into?.kind === 'entry'
      ? definition.into.key
      : definition.into?.kind === 'binding'
        ? definition.into.name
        : undefined;
  const [given] = toolsIn(ev, membersOf(ev, [child], 'name')).names;
  const name = given ?? (typeof key === 'string' ? key : 'child agent');
  const spawningTool = toolName === undefined || isDenied ? undefined : { name: toolName, isInherited };
  return { call, root, traces: [node.trace], route: framework.name, name, definition, framework, spawningTool };
}
