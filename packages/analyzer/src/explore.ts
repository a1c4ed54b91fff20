// Solves the call graph and finds the sites, in turns. A coarse graph shows where the sites are. The solver then
// follows exactly what leads to them, and the sites are read again, until that brings nothing new.
import type { Policy } from '@subagent-doctrine/policy';
import { declaredEntries } from './agents/entries.js';
import { MemoryPaths } from './effects/canonical.js';
import type { Context } from './effects/context.js';
import { DepthKey } from './effects/depth-key.js';
import { findSites, type Sites } from './effects/index.js';
import { lastName, type Spawner } from './effects/recognise.js';
import { Plugins } from './effects/plugins.js';
import { ToolIndex } from './effects/tool-index.js';
import { wantedBy } from './effects/wanted.js';
import { CallGraph } from './graph/call-graph.js';
import type { Codebase } from './graph/codebase.js';
import { Idle } from './graph/idle.js';
import { Modules } from './graph/modules.js';
import { Roots } from './graph/roots.js';
import { callsSymbol, fileMatcher, findSymbol, splitSpec, type ConfiguredSymbol } from './graph/symbols.js';
import type { Binding, Expr, Fn, Located } from './ir/nodes.js';
import { SPAWNER_NAME } from './models/spawners.js';
import { Evaluator, type Surroundings } from './values/evaluator.js';
import { Frames } from './values/frames.js';
import { Texts } from './values/texts.js';
import type { Label } from './values/values.js';

export interface Exploration {
  context: Context;
  sites: Sites;
  /** The declared entry points, and the levels at which each starts. */
  entries: Map<Fn, number[]>;
  doubts: [Located, reason: string][];
  /** The config's entries that match nothing. */
  unmatched: string[];
}

export function explore(policy: Policy, codebase: Codebase, hotNames: ReadonlySet<string> = new Set()): Exploration {
  const { config, root } = policy;
  const calls = config.spawners.filter((spawner) => 'call' in spawner);
  const writing = config.memory.writers.map((writer) => (typeof writer === 'string' ? { call: writer } : writer));
  const modules = new Modules(codebase);
  const wanted = wantedBy(policy, modules);
  const idle = new Idle(modules, codebase.files.values(), wanted, hotNames);
  const graph = new CallGraph(modules, idle, wanted.package);
  const find = (spec: string): ConfiguredSymbol => findSymbol(graph, root, spec);
  const withSymbol = <T extends { call: string }>(entry: T): T & Spawner => ({
    ...entry,
    symbol: entry.call.includes('#') ? find(entry.call) : undefined,
  });
  const [spawners, writers] = [calls.map(withSymbol), writing.map(withSymbol)];
  const notSpawners = config.notSpawners.map((call) => withSymbol({ call }));
  const [guards, memoryPaths] = [config.guards.map(find), config.memory.paths.map(find)];
  const declared = declaredEntries(graph, root, config.subagents);
  const entries = levelsOf(declared, config.depth);

  // No call of a spawner may be lost in the coarse graph.
  const isNamed = ({ name }: Fn): boolean =>
    SPAWNER_NAME.test(name) || spawners.some(({ call, symbol }) => !symbol && lastName(call) === name);
  const named = [
    ...graph.files.flatMap(({ functions }) => functions.filter(isNamed)),
    ...[...spawners, ...writers].flatMap(({ symbol }) => symbol?.functions ?? []),
  ];
  const roots = new Roots(graph, new Set(entries.keys()));
  const depthKey = new DepthKey(config.depth);
  const isOrchestrator = fileMatcher(root, config.orchestrator);
  const elsewhere: Context['elsewhere'] = new Map();
  for (;;) {
    roots.complete();
    const mistaken = idle.mistakenNames(graph.hot);
    if (mistaken.length > 0) return explore(policy, codebase, new Set([...hotNames, ...mistaken]));
    const ev = new Evaluator(surroundings(policy, graph, depthKey, guards, memoryPaths));
    const doubts: Exploration['doubts'] = [];
    const tools = new ToolIndex(ev);
    const context: Context = {
      config,
      ev,
      graph,
      depthKey,
      guards,
      spawners,
      notSpawners,
      writers,
      entries: [...entries.keys()],
      tools,
      plugins: new Plugins(ev, tools),
      memory: new MemoryPaths(ev),
      suppliers: new Map(),
      mayUseAgentTool: ({ args }) => args.some(wanted.mentionsAgentTool),
      wanted: { hot: new Set(), active: new Set(), objects: new Set() },
      elsewhere,
      launches: [],
      launchedTools: new Map(),
      isOrchestrator: ({ name }) => isOrchestrator(name),
      cannotTell: (at, reason) => void doubts.push([at, reason]),
    };
    const sites = findSites(context);
    const { hot, active, objects } = context.wanted;
    for (const fn of named) if (graph.pointsTo.isBlurred(fn)) active.add(fn);
    const news = [
      ...[...hot].map((fn) => graph.heat(fn)),
      ...[...active].map((fn) => graph.pointsTo.activateFunction(fn)),
    ];
    for (const token of objects) graph.solver.follow(token);
    if ([...objects].some(({ twin }) => twin) || news.includes(true)) continue;

    // A spawner's source may also be a package, which a glob is told from by its extension or its wildcard.
    const inProject = [...spawners, ...notSpawners, ...writers].flatMap(({ symbol }) =>
      symbol && /\*|\.(?:[cm]?[jt]sx?|py|sh)$/.test(splitSpec(symbol.spec)[0]) ? symbol : [],
    );
    const unmatched = [
      ...[...guards, ...memoryPaths, ...inProject].filter(isEmpty).map(({ spec }) => spec),
      ...config.subagents.filter((spec) => declared.get(spec)?.length === 0),
    ];
    return { context, sites, entries, doubts, unmatched };
  }
}

const isEmpty = ({ bindings, functions, values }: ConfiguredSymbol): boolean =>
  bindings.length + functions.length + values.length === 0;

/** A tagged function starts as the first child. What `subagents` lists may run at any level up to the limit. */
function levelsOf(declared: Map<string, Fn[]>, { orchestrator, limit }: Policy['config']['depth']): Map<Fn, number[]> {
  const all = Array.from({ length: Math.max(1, limit - orchestrator) }, (_, step) => orchestrator + 1 + step);
  return new Map(
    [...declared].flatMap(([spec, functions]) => functions.map((fn) => [fn, spec === '' ? all.slice(0, 1) : all])),
  );
}

function surroundings(
  policy: Policy,
  graph: CallGraph,
  depthKey: DepthKey,
  guards: ConfiguredSymbol[],
  memoryPaths: ConfiguredSymbol[],
): Surroundings {
  const labelOf = ({ spec }: ConfiguredSymbol): Label => ({
    kind: 'label',
    label: 'memory',
    name: splitSpec(spec)[1] ?? spec,
  });
  const memoryLabels = new Map<Binding | Expr, Label>();
  for (const symbol of memoryPaths)
    for (const holder of symbol.functions.length > 0 ? [] : [...symbol.bindings, ...symbol.values])
      memoryLabels.set(holder, labelOf(symbol));
  return {
    policy,
    graph,
    frames: new Frames(graph),
    texts: new Texts(),
    memoryLabels,
    memoryLabelOfCall: (invocation) => {
      const symbol = memoryPaths.find((each) => callsSymbol(each, invocation));
      return symbol && labelOf(symbol);
    },
    isGuard: (invocation) => guards.some((guard) => callsSymbol(guard, invocation)),
    isDepthKey: (name) => depthKey.matches(name),
  };
}
