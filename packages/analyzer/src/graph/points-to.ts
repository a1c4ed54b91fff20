// The variable that says what an expression may point to, in one activation.
import { argumentAt, argumentsFrom, index, member } from '../ir/implied.js';
import { ITERATOR, type AccessPath, type Language } from '../ir/language.js';
import type * as IR from '../ir/nodes.js';
import { alternativesOf, assignmentsSeenBy } from '../ir/queries.js';
import { append, cached, plus } from '../maps.js';
import { Variable, type Constraints } from './constraints.js';
import { ELEMENTS, Heap } from './heap.js';
import type { Modules } from './modules.js';
import { ANY, classOf, FOREIGN, isReplaced, SCALAR, UNKNOWN } from './tokens.js';
import type { Activation, Allocation, Closure, Constant, Edge, Literal, Module, Token } from './tokens.js';

/** What the variables ask of the call graph. */
interface Calls {
  readonly files: IR.SourceFile[];
  top(file: IR.SourceFile): Activation;
  resultOf(call: IR.Call, activation: Activation): Variable;
  /** The call that reading a property implies, if some class or object has a getter of that name. */
  getterCall(read: IR.Member): IR.Call | undefined;
  /** Something reads a parameter, so its arguments choose among the function's copies. */
  splitOn(param: IR.Param): void;
}

/** Text with a space in it, or a long one, is a message and no key. */
export const isKeyText = (text: string): boolean => /^\S{1,80}$/.test(text);

/** An expression that only passes a value on shares that value's variable. Past this depth it gets its own. */
const ALIAS_DEPTH = 40;

export class PointsTo {
  readonly heap: Heap;
  readonly #constants = new Map<string, Constant>();
  readonly #closures = new Map<IR.Fn, Closure[]>();
  readonly #activeFunctions = new Set<IR.Fn>();
  /** For each assignment in a nested function, the activations that make it, by the activation that it changes. */
  readonly #assigners = new Map<IR.Assignment, Map<Activation, Activation[]>>();
  #depth = 0;

  constructor(
    private readonly solver: Constraints,
    readonly modules: Modules,
    private readonly calls: Calls,
    isWatched: (path: AccessPath) => boolean,
  ) {
    this.heap = new Heap(solver, this, isWatched);
  }

  top(file: IR.SourceFile): Activation {
    return this.calls.top(file);
  }

  anyTop(): Activation {
    return this.top(this.calls.files[0] as IR.SourceFile);
  }

  /** The activation of a function around this one, or of a file's top level. */
  around(activation: Activation, fn: IR.Fn): Activation {
    if (!fn.parent) return this.top(fn.file);
    let current = activation;
    while (current.fn !== fn && current.outer) current = current.outer;
    return current;
  }

  of(expr: IR.Expr, activation: Activation): Variable {
    if (this.#depth > ALIAS_DEPTH) return new Variable((into) => this.solver.subset(this.of(expr, activation), into));
    this.#depth++;
    const variable = this.#variable(expr, activation);
    this.#depth--;
    return variable;
  }

  /** Every value that a variable ever has. */
  held(binding: IR.Binding, activation = this.top(binding.fn.file)): Variable {
    const home = this.around(activation, binding.fn);
    let variable = home.variables.get(binding);
    if (!variable) home.variables.set(binding, (variable = this.#assigned(binding, binding.assignments, home)));
    return variable;
  }

  exported(file: IR.SourceFile, name: string): Variable | undefined {
    const binding = this.modules.find(file, name);
    return binding && this.held(binding);
  }

  returned(activation: Activation): Variable {
    const { exits } = activation.fn;
    return cached(activation.variables, exits, () =>
      this.#union(
        activation,
        exits.flatMap(({ value }) => value ?? []),
      ),
    );
  }

  /** The token that a function or a literal makes in an activation: the active one, once there is one. */
  tokenOf(expr: IR.Fn | IR.Class | IR.ObjectExpr | IR.ArrayExpr, activation: Activation): Allocation {
    return this.of(expr, activation).tokens?.at(-1) as Allocation;
  }

  module(file: IR.SourceFile): Variable {
    const { solver } = this;
    const { commonjs } = file;
    return cached(this.top(file).variables, file, () => {
      const proof = new Variable((into) =>
        solver.whenActive(this.heap.field(token, ANY), () => solver.add(into, SCALAR)),
      );
      const whenProven = (job: () => void): void => solver.listen(proof, job);
      const token: Module = { kind: 'module', id: solver.nextId(), isActive: true, file, whenProven };
      if (!commonjs) return solver.constant(token);
      return new Variable((into) => {
        solver.add(into, token);
        solver.subset(this.held(commonjs), into);
      });
    });
  }

  package(language: Language, specifier: string): Token {
    return this.heap.external(language, { module: language.moduleName(specifier), name: '' });
  }

  /** Activates every closure of a function, present or future. Says whether that is new. */
  activateFunction(fn: IR.Fn): boolean {
    if (this.#activeFunctions.has(fn)) return false;
    this.#activeFunctions.add(fn);
    for (const closure of this.#closures.get(fn) ?? []) this.solver.activate(closure);
    return true;
  }

  /** Whether a function may have callers that are not seen, since a variable lost track of it or of its holder. */
  isBlurred(fn: IR.Fn): boolean {
    if (this.#activeFunctions.has(fn)) return false;
    return this.heap.blurredNames.has(fn.name) || (this.#closures.get(fn)?.some(({ isBlurred }) => isBlurred) ?? false);
  }

  /** Records that an activation assigns to a variable of a function around it. */
  assign(binding: IR.Binding, assignment: IR.Assignment, activation: Activation): void {
    const home = this.around(activation, binding.fn);
    append(
      cached(this.#assigners, assignment, () => new Map<Activation, Activation[]>()),
      home,
      activation,
    );
    const variable = this.#outer(assignment, home);
    this.solver.whenRead(variable, () => this.solver.subset(this.of(assignment.value, activation), variable));
  }

  assignersOf(assignment: IR.Assignment, home: Activation): Activation[] {
    return this.#assigners.get(assignment)?.get(home) ?? [];
  }

  /** Gives a parameter what one caller passes. An active token goes only to the copy that was made for it. */
  pass({ args, from, to, site }: Edge, { index: position, isRest }: IR.Param, into: Variable): void {
    if (!args) return this.solver.add(into, FOREIGN);
    const argument = isRest ? argumentsFrom(site, args, position) : argumentAt(args, position);
    if (!argument) return;
    if (to.takesNoFunction) return this.solver.subset(this.of(argument, from), into, isNoActiveFunction);
    const isSplit = to.given !== undefined && !isRest;
    const isKey = isSplit && to.given?.get(position)?.isActive === false;
    this.solver.subset(
      this.of(argument, from),
      into,
      isKey ? () => false : isSplit ? (to.given?.has(position) ? isUnrelated : isPassive) : undefined,
    );
  }

  #variable(expr: IR.Expr, activation: Activation): Variable {
    const { solver, heap } = this;
    switch (expr.kind) {
      case 'literal':
        return this.#constant(expr.value);
      case 'template':
        return solver.constant(SCALAR);
      case 'unknown':
        return solver.constant(UNKNOWN);
      case 'ref': {
        const { binding } = expr;
        if (binding.type?.kind === 'scalar') return solver.constant(SCALAR);
        const seen = assignmentsSeenBy(expr);
        if (seen.length === binding.assignments.length) return this.held(binding, activation);
        return cached(activation.variables, expr, () =>
          this.#assigned(binding, seen, this.around(activation, binding.fn)),
        );
      }
      case 'global':
        return heap.field(heap.external(expr.file.language, { module: '', name: '' }), expr.name);
      case 'member':
        return this.#member(expr, activation);
      case 'index':
        return this.#index(expr, activation);
      case 'call':
        return this.calls.resultOf(expr, activation);
      case 'import': {
        const file = this.modules.codebase.targetOf(expr);
        return file ? this.module(file) : solver.constant(this.package(expr.file.language, expr.specifier));
      }
      case 'spread':
        return this.of(expr.value, activation);
      case 'operation': {
        const alternatives = alternativesOf(expr.operator, expr.operands);
        if (!alternatives) return solver.constant(SCALAR);
        return cached(activation.variables, expr, () => this.#union(activation, alternatives));
      }
      case 'this':
        return this.around(activation, expr.fn).self;
      case 'param': {
        const home = this.around(activation, expr.fn);
        return cached(home.variables, expr, () => this.#param(expr, home));
      }
      case 'object':
      case 'array':
        return cached(activation.variables, expr, () => this.#literal(expr, activation));
      default: {
        const fn = expr.kind === 'class' ? expr.construct : expr;
        return cached(activation.variables, fn, () => this.#closure(fn, activation));
      }
    }
  }

  #constant(primitive: IR.Primitive): Variable {
    const { solver } = this;
    if (typeof primitive !== 'string' && typeof primitive !== 'number') return solver.empty;
    const value = String(primitive);
    if (!isKeyText(value)) return solver.constant(SCALAR);
    const make = (): Constant => ({ kind: 'constant', id: solver.nextId(), isActive: false, value });
    return solver.constant(cached(this.#constants, value, make));
  }

  #literal(node: IR.ObjectExpr | IR.ArrayExpr, activation: Activation): Variable {
    const home = new Variable(() => {
      if (node.kind === 'object') return this.#activateByParts(token, node.entries);
      const items = node.items.map((item) => (item.kind === 'spread' ? index(item.value) : item));
      this.#activateByParts(
        token,
        items.map((value) => ({ key: undefined, value })),
      );
    });
    const token: Literal = { kind: 'literal', id: this.solver.nextId(), isActive: false, activation, home, node };
    this.solver.add(home, token);
    return home;
  }

  #closure(fn: IR.Fn, activation: Activation): Variable {
    const entries = classOf(fn)?.entries;
    const home = new Variable(entries && (() => this.#activateByParts(token, entries)));
    const token: Closure = {
      kind: 'closure',
      id: this.solver.nextId(),
      isActive: false,
      activation,
      home,
      fn,
      copies: new Map(),
    };
    append(this.#closures, fn, token);
    this.solver.add(home, token);
    if (this.#activeFunctions.has(fn)) this.solver.activate(token);
    return home;
  }

  #activateByParts(token: Allocation, parts: Pick<IR.Entry, 'key' | 'value'>[]): void {
    for (const part of parts) this.heap.whenKept(part, token.activation, token);
  }

  #union(activation: Activation, exprs: IR.Expr[]): Variable {
    return new Variable((into) => {
      for (const expr of exprs) this.solver.subset(this.of(expr, activation), into);
    });
  }

  #assigned(binding: IR.Binding, assignments: IR.Assignment[], home: Activation): Variable {
    const variableOf = (each: IR.Assignment): Variable =>
      each.fn === binding.fn ? this.of(each.value, home) : this.#outer(each, home);
    const [only, other] = assignments;
    if (only && !other) return variableOf(only);
    return new Variable((into) => {
      for (const each of assignments) this.solver.subset(variableOf(each), into);
    });
  }

  #outer(assignment: IR.Assignment, home: Activation): Variable {
    return cached(home.variables, assignment, () => new Variable());
  }

  #param(param: IR.Param, activation: Activation): Variable {
    const variable = new Variable((into) => {
      this.calls.splitOn(param);
      activation.params = plus(activation.params, [param, into]);
      const given = param.isRest ? undefined : activation.given?.get(param.index);
      if (given) this.solver.add(into, given);
      for (const edge of activation.incoming) this.pass(edge, param, into);
      if (activation.isRoot) this.solver.add(into, UNKNOWN);
    });
    // All that it may be is wanted, and so are all the function's callers.
    variable.whenTracked = () => this.isBlurred(param.fn) && this.activateFunction(param.fn);
    return variable;
  }

  #member(expr: IR.Member, activation: Activation): Variable {
    const stored = this.heap.load(this.of(expr.object, activation), expr.name);
    const getter = this.calls.getterCall(expr);
    if (!getter) return stored;
    return cached(
      activation.variables,
      expr,
      () =>
        new Variable((into) => {
          this.solver.subset(stored, into);
          this.solver.subset(this.calls.resultOf(getter, activation), into);
        }),
    );
  }

  #index(expr: IR.Index, activation: Activation): Variable {
    const { solver, heap } = this;
    const { key } = expr;
    const from = this.of(expr.object, activation);
    if (key?.kind === 'literal') return heap.load(from, String(key.value));
    const iterator = key ? undefined : this.calls.getterCall(member(expr.object, ITERATOR));
    if (!key && !iterator) return heap.load(from, ELEMENTS);
    return cached(
      activation.variables,
      expr,
      () =>
        new Variable((into) => {
          heap.eachKey(key ?? ELEMENTS, activation, (each) => solver.subset(heap.load(from, each), into));
          if (iterator) solver.subset(heap.load(this.calls.resultOf(iterator, activation), ELEMENTS), into);
        }),
    );
  }
}

const isUnrelated = (token: Token): boolean => !token.isActive && !isReplaced(token);
const isNoActiveFunction = ({ isActive, kind }: Token): boolean => !isActive || kind !== 'closure';
const isPassive = ({ isActive }: Token): boolean => !isActive;
