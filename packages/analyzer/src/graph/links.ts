// Links a call to the copies of a function that fit its receiver and its arguments.
import { argumentAt } from '../ir/implied.js';
import type { Exit, Expr, Fn, Param } from '../ir/nodes.js';
import { constructs, isDetached } from '../ir/queries.js';
import { cached, NONE, plus } from '../maps.js';
import type { CallGraph } from './call-graph.js';
import { Variable } from './constraints.js';
import { Copies } from './copies.js';
import { KeyParameters } from './key-parameters.js';
import { classOf, isAllocation, isReplaced } from './tokens.js';
import type { Activation, Closure, Edge, Instance, Invocation, Link, Token } from './tokens.js';

/** How a token comes to be called. */
export interface Dispatch {
  invocation: Invocation;
  self: Variable | undefined;
  /** The variable of the callee, or for a method that of the receiver, and then the field that it is found in. */
  source: Variable;
  field: Variable | undefined;
  /** Only the receiver's type leads to it, or a package calls it with arguments of its own. */
  by: 'type' | 'package' | undefined;
}

export function dispatchOf(
  invocation: Invocation,
  self: Variable | undefined,
  source: Variable,
  by?: Dispatch['by'],
  field?: Variable,
): Dispatch {
  return { invocation, self, source, field, by };
}

export const resultOf = (invocation: Invocation): Variable => (invocation.result ??= new Variable());

export class Linker {
  readonly #copies: Copies;
  readonly #keys: KeyParameters;
  readonly #made = new Map<Activation, Map<Expr, Map<object, Variable>>>();
  /** True for a parameter whose arguments choose among copies. For any other, the calls that wait for that. */
  readonly #splits = new Map<Param, true | Link[]>();

  constructor(private readonly graph: CallGraph) {
    this.#keys = new KeyParameters(graph.pointsTo.modules, (fn) => graph.read(fn));
    this.#copies = new Copies(graph.files, graph.solver, graph.idle, this.#keys, (closure, choice) =>
      graph.activate(closure, choice),
    );
  }

  link(closure: Closure, { invocation, self, source, by }: Dispatch): void {
    const [isByType, isEscaped] = [by === 'type', by === 'package'];
    const { solver } = this.graph;
    const { call, activation, links } = invocation;
    const { fn } = closure;
    // A method is no constructor, whatever a computed key may seem to give.
    if (isReplaced(closure) || (call.form === 'new' && !isEscaped && fn.owner && !classOf(fn))) return;
    const args = isEscaped ? undefined : (fn.file.language.argumentsFor?.(call, fn) ?? call.args);
    const kept = fn.owner && isDetached(call, fn) ? this.graph.instancesOf(fn.owner) : undefined;
    let link = links.find((each) => each.closure === closure && each.args === args);
    if (!link) {
      link = { invocation, closure, args, isByType, inputs: NONE, edges: NONE, isFactory: false, isDue: false };
      invocation.links = plus(links, link);
      if (fn.usesThis) this.#watch(link, -1, kept ?? new Variable());
      if (fn.params[0] && this.#keys.makesRegistrar(fn)) this.splitOn(fn.params[0]);
      for (const param of args && this.#copies.isCopied(fn) ? fn.params : []) {
        const waiting = cached(this.#splits, param, () => []);
        if (waiting === true) this.#watchArguments(link, param);
        else waiting.push(link);
      }
      this.#schedule(link);
    }
    link.isByType &&= isByType;
    const made = args && constructs(call, fn) ? this.instantiate(closure, call, activation) : undefined;
    if (made) solver.subset(made, resultOf(invocation));
    const [receiver, receivers] = [made ?? self, fn.usesThis ? link.inputs[0]?.[1] : undefined];
    if (!receiver || !receivers || kept) return;
    solver.subset(receiver, receivers);
    if (receiver.only) solver.dependsOn(receivers, source);
  }

  /** The instances of a class that has used up its copies are all one. */
  instantiate(of: Closure, node: Expr, activation: Activation): Variable {
    const { solver, pointsTo, types } = this.graph;
    const make = (): Variable => {
      const home = new Variable();
      const token: Instance = { kind: 'instance', id: solver.nextId(), isActive: false, activation, home, of, node };
      solver.add(home, token);
      solver.whenActive(pointsTo.heap.load(of.home, 'prototype'), () => solver.activate(token, true));
      const own = classOf(of.fn);
      for (const each of own ? types.lineage(own) : []) solver.subset(home, this.graph.instancesOf(each));
      return home;
    };
    const made = cached(this.#made, activation, () => new Map<Expr, Map<object, Variable>>());
    return cached(
      cached(made, node, () => new Map<object, Variable>()),
      of.home,
      () => (this.#copies.mayInstantiate(of, activation) ? make() : cached(of.activation.variables, of.home, make)),
    );
  }

  splitOn(param: Param): void {
    const waiting = this.#splits.get(param);
    if (waiting === true) return;
    this.#splits.set(param, true);
    for (const link of waiting ?? []) this.#watchArguments(link, param);
  }

  #watchArguments(link: Link, { index, isRest }: Param): void {
    const { args = [], invocation } = link;
    for (let at = index; at === index || (isRest && at < args.length); at++) {
      const argument = argumentAt(args, at);
      if (argument && !link.inputs.some(([known]) => known === at))
        this.#watch(link, at, this.graph.pointsTo.of(argument, invocation.activation));
    }
  }

  #watch(link: Link, index: number, variable: Variable): void {
    link.inputs = plus(link.inputs, [index, variable]);
    const isKey = (): boolean =>
      link.edges.some(({ to }) => to.given?.size !== 0 || link.closure.isActive) &&
      this.#keys.has(link.closure.fn, index);
    this.graph.solver.listen(variable, (token) => (token.isActive || isKey()) && this.#schedule(link));
  }

  /** The copies are chosen when the arguments have come to rest, which spares those for only some of them. */
  #schedule(link: Link): void {
    if (link.isDue) return;
    link.isDue = true;
    this.graph.solver.whenIdle(() => {
      link.isDue = false;
      if (isReplaced(link.closure)) return;
      const targets = new Set(this.#copies.choose(link));
      for (const edge of link.edges) edge.isStale = !targets.delete(edge.to);
      for (const to of targets) this.#addEdge(link, to);
    });
  }

  #addEdge(link: Link, to: Activation): void {
    const { solver, pointsTo } = this.graph;
    const { invocation, closure, args, inputs } = link;
    const { call, activation: from } = invocation;
    const kind = !args || call.form === 'callback' ? 'callback' : 'call';
    const edge: Edge = {
      site: kind === 'callback' ? (call.written ?? call) : call,
      from,
      to,
      kind,
      args,
      link,
      isStale: false,
    };
    link.edges = plus(link.edges, edge);
    this.graph.connect(edge);
    const receivers = to.fn.usesThis && !to.self.only ? inputs[0]?.[1] : undefined;
    if (receivers) solver.subset(receivers, to.self, to.given && (({ isActive }) => !isActive));
    if (!args || !(call.into ?? call.written ?? call.form === 'accessor')) return;

    const keeps = (token: Token): boolean => {
      if (token.kind === 'module') return (token.whenProven(() => solver.activate(closure)), true);
      if (!token.isActive || (isAllocation(token) && token.whenProven && !isMadeIn(token, to))) return true;
      solver.activate(closure);
      if (!closure.isActive) return false;
      if (!to.given || to.creator || !isMadeIn(token, to) || (to.given.size > 0 && this.#onlyWraps(to.fn))) return true;
      // What a shared copy makes is not handed out. The call gets a copy of its own, and so objects of its own.
      link.isFactory = true;
      this.#schedule(link);
      return false;
    };
    const result = resultOf(invocation);
    solver.whenRead(result, () => solver.subset(pointsTo.returned(to), result, keeps));
  }

  /** Whether all that a function makes is a closure over its arguments. */
  #onlyWraps(fn: Fn): boolean {
    const isClosure = ({ value }: Exit): boolean => value?.kind === 'function' && value.end === fn.end;
    return fn.exits.every(isClosure) && this.graph.idle.busyCalls(fn).length === 0;
  }
}

function isMadeIn(token: Token, activation: Activation): boolean {
  let maker = isAllocation(token) ? token.activation : undefined;
  while (maker && maker !== activation) maker = maker.creator;
  return maker !== undefined;
}
