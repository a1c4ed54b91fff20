// The subagent entry points that tags and the config declare.
import { isDispatcher } from '../effects/dispatcher.js';
import type { Context } from '../effects/context.js';
import { toolsIn } from '../effects/tools.js';
import type { CallGraph } from '../graph/call-graph.js';
import type { Variable } from '../graph/constraints.js';
import { filesMatching, findSymbol, splitSpec } from '../graph/symbols.js';
import { ANY, classOf, edgesOf, entriesOf, isAllocation, type Activation, type Token } from '../graph/tokens.js';
import type { Expr, Fn, SourceFile } from '../ir/nodes.js';
import { MAX_HANDLER_NESTING } from '../limits.js';
import type { Actor } from './actors.js';

/** By the `subagents` entry that names them. Tagged ones, and the dispatcher, are under the empty name. */
export function declaredEntries(graph: CallGraph, root: string, specs: string[]): Map<string, Fn[]> {
  const { pointsTo } = graph;
  const ofFile = (file: SourceFile): Fn[] => {
    const { named, commonjs } = pointsTo.modules.exportsOf(file);
    return [
      file.top,
      ...[...named.values(), ...commonjs].flatMap((binding) =>
        runnable(graph, pointsTo.held(binding), commonjs.includes(binding) ? 2 : 1, binding.assignments[0]?.value),
      ),
    ].filter((fn) => fn.file === file || !file.language.exportsEveryName);
  };
  const tagged = graph.files.flatMap((file) => file.tagged.flatMap((fn) => (fn === file.top ? ofFile(file) : fn)));
  const configured = specs.map((spec): [string, Fn[]] => {
    const [glob, name] = splitSpec(spec);
    if (name === undefined) return [spec, filesMatching(graph.codebase, root, glob).flatMap(ofFile)];
    const { bindings, functions } = findSymbol(graph, root, spec);
    return [
      spec,
      [
        ...functions,
        ...bindings.flatMap((binding) => runnable(graph, pointsTo.held(binding), 1, binding.assignments[0]?.value)),
      ],
    ];
  });
  return new Map([['', [...tagged, ...graph.files.filter(isDispatcher).map(({ top }) => top)]], ...configured]);
}

/** A function, or the methods of a class or of objects down to a depth. What a package made stands for its arguments. */
function runnable(graph: CallGraph, variable: Variable, depth: number, made?: Expr): Fn[] {
  const { solver, pointsTo } = graph;
  const ofToken = (token: Token): Fn[] => {
    if (token.kind === 'instance') return ofToken(token.of);
    if (token.kind === 'external' && made?.kind === 'call' && !made.fn.parent)
      return made.args.flatMap((arg) => runnable(graph, pointsTo.of(arg, graph.top(made.file)), 1));
    if (token.kind === 'literal' && token.node.kind === 'object' && depth > 0) {
      const parts = [
        ...entriesOf(token).map(({ value }) => pointsTo.of(value, token.activation)),
        ...(token.properties ?? []).map(({ store, activation }) => pointsTo.of(store.value, activation)),
      ];
      return parts.flatMap((part) => runnable(graph, part, depth - 1));
    }
    if (token.kind !== 'closure') return [];
    const node = classOf(token.fn);
    const members = node ? [...node.entries, ...node.prototype.entries, ...node.construct.stores] : [];
    return [token.fn, ...members.flatMap(({ value }) => (value.kind === 'function' ? value : []))];
  };
  return [...solver.tokensOf(variable)].flatMap(ofToken);
}

/** Whether an entry point may give its host a tool that leads to a site. */
export function returnsHotTool({ tools, graph }: Context, activation: Activation): boolean {
  if (tools.isEmpty || tools.has(activation.fn)) return false;
  return holdsAny(graph, graph.pointsTo.returned(activation), (fn) => tools.has(fn) && graph.hot.has(fn));
}

/** The handlers of the tools that an entry point gives its host. */
export function returnedTools(context: Context, activation: Activation, actor: Actor): Activation[] {
  const { ev, tools } = context;
  if (!returnsHotTool(context, activation)) return [];
  const own = ev.assuming({ level: actor.level, role: actor.facts, keyIsLevel: true, isThorough: true });
  const { handlers } = toolsIn(own, own.returned(own.frames.closed(activation)), { leadsToSite: true });
  return [...handlers.keys()].filter(({ fn }) => tools.has(fn));
}

/** Whether a variable may hold such a function, or objects and lists that do. What holds an active one is active. */
function holdsAny({ solver, pointsTo }: CallGraph, start: Variable, isWanted: (fn: Fn) => boolean): boolean {
  const variables = new Map([[start, 0]]);
  for (const [variable, depth] of variables) {
    for (const token of solver.tokensOf(variable)) {
      if (token.kind === 'closure' && isWanted(token.fn)) return true;
      const isHolder = isAllocation(token) && token.kind !== 'closure' && (token.isActive || token.isExposed);
      const inside = isHolder && depth <= MAX_HANDLER_NESTING && pointsTo.heap.field(token, ANY);
      if (inside && !variables.has(inside)) variables.set(inside, depth + 1);
    }
  }
  return false;
}

/** The entry points, and the overrides of the methods that they call on `this`. */
export function withOverrides({ types }: CallGraph, entries: Iterable<Activation>): Set<Activation> {
  const all = new Set(entries);
  for (const { fn, invocations } of all) {
    for (const invocation of fn.owner ? invocations.values() : []) {
      const { callee } = invocation.call;
      if (callee.kind !== 'member' || callee.object.kind !== 'this') continue;
      for (const { to, kind } of edgesOf(invocation))
        if (kind === 'call' && to.fn.owner && types.lineage(to.fn.owner).indexOf(fn.owner as never) > 0) all.add(to);
    }
  }
  return all;
}
