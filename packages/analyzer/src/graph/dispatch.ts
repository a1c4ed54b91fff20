// What a call does with each token that its callee may be.
import { anyProperty, Expansion, member, object, unknown } from '../ir/implied.js';
import { CALLED, type Model, type Receiver } from '../ir/language.js';
import type { Call, Expr } from '../ir/nodes.js';
import { calleeName } from '../ir/queries.js';
import { MAX_BOUND_ARGUMENTS, MAX_HANDLER_NESTING } from '../limits.js';
import { addNew, append, cached, plus } from '../maps.js';
import type { CallGraph } from './call-graph.js';
import type { Variable } from './constraints.js';
import { ELEMENTS } from './heap.js';
import { dispatchOf, resultOf, type Dispatch } from './links.js';
import { classOf, entriesOf, FOREIGN, isAllocation, nativeOf, PASSIVE, SCALAR, UNKNOWN } from './tokens.js';
import type { External, Invocation, Opaque, Token } from './tokens.js';

/** Properties that hold a function for a package to call. */
export const HANDLER_KEY = /^(?:execute|handler?|run|invoke|call|callback|func|fn|action|task|on[A-Z]\w*)$/;

/** What these return has the properties of the object that they are handed. */
const GIVES_BACK = /^withDoctrine$|tool$/i;

export class Dispatcher {
  readonly #expansions = new Map<Call, Map<Model, Expansion>>();
  /** The calls whose callee some variable has lost track of, by their method's name or else under the empty one. */
  readonly blurredCalls = new Map<string, Dispatch[]>();

  constructor(private readonly graph: CallGraph) {}

  resolve(invocation: Invocation): void {
    const { solver, pointsTo } = this.graph;
    const { call, activation } = invocation;
    const { callee } = call;
    const { language } = call.file;
    const self = call.self && pointsTo.of(call.self, activation);
    if (callee.kind !== 'member' || call.form === 'new' || call.form === 'callback') {
      const source = pointsTo.of(callee, activation);
      const dispatch = dispatchOf(invocation, self, source);
      return solver.listen(source, (token) => this.#call(token, dispatch));
    }
    this.#expand(invocation, language.methodModel('any', callee.name));
    const dispatch = dispatchOf(invocation, self, pointsTo.of(callee.object, activation));
    let isTyped = false;
    solver.listen(dispatch.source, (receiver) => {
      this.#callMethod(receiver, callee.name, dispatch);
      const isUntraced =
        receiver === UNKNOWN || receiver === FOREIGN || (receiver.kind === 'external' && receiver.isResult);
      if (isUntraced && !isTyped) this.callByType(invocation);
      isTyped ||= isUntraced;
    });
    const getter = call.form !== 'accessor' && this.graph.getterCall(callee);
    if (getter) solver.listen(this.graph.resultOf(getter, activation), (token) => this.#call(token, dispatch));
  }

  /** Follows the objects on which a blurred call may find a package's spawner or writer. Says whether there were any. */
  trackWatched(): boolean {
    const { solver, pointsTo } = this.graph;
    const isWatched = (expr: Expr | undefined): boolean => {
      const read = expr?.kind === 'ref' ? expr.binding.assignments[0]?.value : expr;
      return (
        read?.kind === 'member' &&
        (pointsTo.heap.watchedNames.has(read.name) || (expr === read && isWatched(read.object)))
      );
    };
    const due = [...this.blurredCalls.values()]
      .flat()
      .filter(({ invocation, source }) => !source.isTracked && isWatched(invocation.call.callee));
    for (const { source } of due) solver.track(source);
    return due.some(({ source }) => source.isTracked);
  }

  /** Calls a method on the classes that declare the receiver's type. */
  callByType(invocation: Invocation): void {
    const { solver, pointsTo, types } = this.graph;
    const { call, activation } = invocation;
    const { callee } = call;
    if (callee.kind !== 'member' || call.form === 'accessor') return;
    const { classes, names } = types.of(callee.object);
    for (const source of [
      ...classes.map((node) => this.graph.instancesOf(node)),
      ...names.map((name) => pointsTo.of(name, activation)),
    ]) {
      const dispatch = dispatchOf(invocation, undefined, source, 'type');
      solver.listen(source, (token) => {
        if (token.kind === 'external') this.#callMethod(this.#resultOf(token), callee.name, dispatch);
        else if (token.kind === 'instance' || token === PASSIVE) this.#callMethod(token, callee.name, dispatch);
      });
    }
  }

  /** Code that is not in view is taken to run the functions that it is handed, at this call. */
  escape(invocation: Invocation, args = invocation.call.args): void {
    if (invocation.hasEscaped) return;
    invocation.hasEscaped = true;
    const { solver, pointsTo } = this.graph;
    let seen: Set<Token> | undefined;
    const search = (source: Variable, written: Expr | undefined, self: Variable | undefined, depth: number): void =>
      solver.listen(source, (token) => {
        if (token.kind === 'closure' ? !classOf(token.fn) : nativeOf(token) === 'bound')
          return this.#call(token, dispatchOf(invocation, self, source, 'package'));
        if (token.kind !== 'literal' || depth + 1 === MAX_HANDLER_NESTING) return;
        const { node, activation } = token;
        const isInline = node === written;
        // What is not written in the call is searched only when it leads to a site.
        if (!(isInline || token.isActive || token.isExposed) || !addNew((seen ??= new Set()), token)) return;
        const inside = (value: Expr): void =>
          search(pointsTo.of(value, activation), isInline ? value : undefined, token.home, depth + 1);
        if (node.kind === 'array' && isInline) for (const item of node.items) inside(item);
        else if (node.kind === 'array') search(pointsTo.heap.field(token, ELEMENTS), undefined, undefined, depth + 1);
        for (const { key, value } of entriesOf(token))
          if (isInline || (typeof key === 'string' && HANDLER_KEY.test(key))) inside(value);
      });
    for (const arg of args)
      if (arg.kind !== 'literal' && arg.kind !== 'template')
        search(pointsTo.of(arg, invocation.activation), arg, undefined, 0);
  }

  #callMethod(receiver: Token, name: string, dispatch: Dispatch): void {
    const { solver, pointsTo } = this.graph;
    const { invocation } = dispatch;
    const { language } = invocation.call.file;
    const expand = (kind: Receiver): boolean => this.#expand(invocation, language.methodModel(kind, name));
    if (receiver.kind === 'opaque' || receiver.kind === 'constant') {
      if (receiver === PASSIVE) pointsTo.heap.blurredNames.add(name);
      if (name === 'bind') expand('function');
      const isModelled = receiver === PASSIVE ? expand('list') || expand('map') : expand('opaque');
      if (!isModelled || receiver === PASSIVE) this.#call(receiver, dispatch);
      return;
    }
    const native = nativeOf(receiver);
    if (native === 'list' || native === 'map' || native === 'emitter') {
      if (!expand(native)) this.#call(SCALAR, dispatch);
      // A collection's elements are not its methods.
      if (native !== 'emitter' || invocation.expansions.length > 0) return;
    } else if (receiver.kind === 'closure' || receiver.kind === 'external' || native) {
      expand('function');
    }
    if (receiver.kind === 'external') {
      if (receiver.isResult) expand('package');
      if (name === 'bind' || invocation.call.form === 'accessor') return;
      this.#call(pointsTo.heap.external(language, language.memberOf(receiver, name)), dispatch);
      if (receiver.isResult) return;
    }
    const field = pointsTo.heap.field(receiver, name);
    const self = dispatch.self ?? solver.constant(receiver);
    const onReceiver = dispatchOf(invocation, self, dispatch.source, dispatch.by, field);
    solver.listen(field, (token) => {
      if (token !== FOREIGN || receiver.kind !== 'external') this.#call(token, onReceiver);
    });
  }

  #call(token: Token, dispatch: Dispatch): void {
    const { invocation } = dispatch;
    if (token.kind === 'closure') return this.graph.linker.link(token, dispatch);
    if (nativeOf(token) === 'bound' || nativeOf(token) === 'promisified') return this.#callBound(token, dispatch);
    if (dispatch.by === 'package') return;
    if (token === PASSIVE) this.#callPassive(dispatch);
    if (invocation.call.form === 'accessor') return;
    if (token.kind === 'external') this.#callExternal(token, invocation);
    else if (token.kind === 'instance') this.#callMethod(token, CALLED, dispatch);
    else if (nativeOf(token) === 'resolver') this.#expand(invocation, resolve);
    else if (token.kind === 'opaque' || token.kind === 'constant')
      this.#callOpaque(token.kind === 'opaque' ? token : SCALAR, invocation);
  }

  /** A passive function leads to no site, unless it is handed an active token or its result is tracked. */
  #callPassive(dispatch: Dispatch): void {
    const { invocation, source, field } = dispatch;
    const { callee } = invocation.call;
    append(this.blurredCalls, callee.kind === 'member' ? callee.name : '', dispatch);
    const { solver, pointsTo } = this.graph;
    const sources = field ? [source, field] : [source];
    for (const each of sources) solver.dependsOn(resultOf(invocation), each);
    const name = calleeName(invocation.call);
    if (invocation.call.file.language.methodKind(name) && !this.graph.idle.isShadowed(name)) return;
    for (const arg of invocation.call.args)
      solver.whenActive(pointsTo.of(arg, invocation.activation), () => sources.forEach((each) => solver.track(each)));
  }

  #callOpaque(token: Opaque, invocation: Invocation): void {
    const { call, opaque } = invocation;
    if (token === opaque) return;
    if (!opaque || token.id < opaque.id) invocation.opaque = token;
    if (call.callee.kind === 'member' && call.file.language.methodModel('any', call.callee.name)) return;
    if (call.into ?? call.written) this.graph.solver.add(resultOf(invocation), token);
    if (token === SCALAR ? call.args.some(({ kind }) => kind === 'function') : token !== PASSIVE)
      this.#handOver(invocation);
  }

  #handOver(invocation: Invocation): void {
    const { callee, file } = invocation.call;
    if (callee.kind !== 'member' || !file.language.runsNothing(callee.name)) this.escape(invocation);
  }

  #callBound(token: Token, dispatch: Dispatch): void {
    const { solver, pointsTo } = this.graph;
    const given = entriesOf(token).length - 2;
    if (given > 0 && dispatch.by !== 'package')
      return void this.#expand(dispatch.invocation, withBoundArguments(given));
    const seen = new Set([token]);
    const unwrap = (bound: Token): void =>
      solver.listen(pointsTo.heap.field(bound, '[[target]]'), (target) => {
        if (target.kind === 'closure' && nativeOf(bound) === 'promisified')
          this.#expand(dispatch.invocation, withCallback);
        else if (nativeOf(target) !== 'bound')
          this.#call(target, { ...dispatch, self: pointsTo.heap.field(bound, '[[this]]') });
        else if (addNew(seen, target)) unwrap(target);
      });
    unwrap(token);
  }

  #callExternal(callee: External, invocation: Invocation): void {
    const { solver, pointsTo } = this.graph;
    const { call, activation } = invocation;
    const { language } = callee;
    const [first] = call.args;
    if (invocation.externals.includes(callee)) return;
    invocation.externals = plus(invocation.externals, callee);
    if (this.#expand(invocation, language.functionModel(callee))) return;
    if (callee.module === '' && callee.name === 'import' && first) return this.#import(first, invocation);
    if (call.callee.kind === 'member' && language.methodModel('any', call.callee.name)) return;
    // A package's queue runs what is added to it, as an array does not.
    if (!language.isBuiltin(callee) && /\.(?:add|push)$/.test(callee.name)) this.escape(invocation);
    if (!language.runsNothing(callee)) this.#handOver(invocation);
    if (!call.into && !call.written) return;
    const result = resultOf(invocation);
    if (language.isBuiltin(callee)) return solver.add(result, FOREIGN);
    solver.whenRead(result, () => {
      solver.add(result, this.#resultOf(callee));
      // A package's result may call its first argument, as that of a memoize or a retry wrapper does.
      const isWrapped = (token: Token): boolean =>
        token.kind === 'closure' ? !classOf(token.fn) : isAllocation(token) && GIVES_BACK.test(callee.name);
      if (first && call.args.length <= 2 && call.into?.kind !== 'member')
        solver.subset(pointsTo.of(first, activation), result, isWrapped);
    });
  }

  #resultOf({ language, module, name }: External): External {
    return this.graph.pointsTo.heap.external(language, { module, name: name.endsWith('()()') ? name : `${name}()` });
  }

  /** An import whose specifier is computed. */
  #import(specifier: Expr, invocation: Invocation): void {
    const { solver, pointsTo, codebase } = this.graph;
    const { call, activation } = invocation;
    const result = resultOf(invocation);
    pointsTo.heap.eachKey(specifier, activation, (key) => {
      const resolution = typeof key === 'string' ? codebase.resolver.resolve(call.file.name, key) : undefined;
      const file = resolution?.kind === 'file' ? codebase.files.get(resolution.file) : undefined;
      this.graph.load(call, file, activation);
      if (file) return solver.subset(pointsTo.module(file), result);
      const isKnown = typeof key === 'string' && resolution?.kind !== 'unresolved';
      if (!isKnown) invocation.opaque = UNKNOWN;
      solver.add(result, isKnown ? pointsTo.package(call.file.language, key) : UNKNOWN);
    });
  }

  /** Applies the model of a built-in, if there is one. */
  #expand(invocation: Invocation, model: Model | undefined): boolean {
    if (!model) return false;
    const { solver, pointsTo } = this.graph;
    const { call, activation } = invocation;
    const expansion = cached(
      cached(this.#expansions, call, () => new Map<Model, Expansion>()),
      model,
      () => {
        const made = new Expansion(call);
        // A function that is bound to itself again and again would gain arguments for ever.
        if (call.args.length <= (call.written ?? call).args.length + MAX_BOUND_ARGUMENTS) model(made, call);
        return made;
      },
    );
    if (invocation.expansions.includes(expansion)) return true;
    invocation.expansions = plus(invocation.expansions, expansion);
    for (const each of expansion.calls) this.graph.invoke(each, activation);
    for (const store of expansion.stores) pointsTo.heap.store(store, activation);
    const value = (call.into ?? call.written) && expansion.result;
    const result = value && resultOf(invocation);
    if (result) solver.whenRead(result, () => solver.subset(pointsTo.of(value, activation), result));
    return true;
  }
}

/** What a promise's `resolve` does. */
const resolve: Model = (x, { callee, args }) => args.forEach((value) => x.store(callee, unknown(callee), value));

/** What a function from `promisify` does. */
const withCallback: Model = (x, call) => {
  const done = object(call, [], 'resolver');
  x.call(member(call.callee, '[[target]]'), [...call.args, done], 'call');
  x.result = anyProperty(done);
};

const boundModels: Model[] = [];

function withBoundArguments(count: number): Model {
  return (boundModels[count] ??= (x, { callee, args }) => {
    const given = Array.from({ length: count }, (_, at) => member(callee, `[[${at}]]`));
    x.result = x.call(member(callee, '[[target]]'), [...given, ...args], 'call', member(callee, '[[this]]'));
  });
}
