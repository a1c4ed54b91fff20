import type { Binding, Call, Entry, Expr, Exit, Fn, Member } from '../ir/nodes.js';
import { HANDLER_KEY, KEEPING, PICKING, YIELDING } from '../models/collections.js';
import { Cargo, confirm, isCallable, isPresumed, UNWRAPPED, WRAPPED } from './cargo.js';
import type { Evaluation } from '../values/context.js';

const COLLECTION = /(?:s|registry|map|list|table|queue)$/i;
const DATA_NAME = /^(?:\w+(?:Id|_id)|id|name|text|message|content)$/;
const CHOICE = new Set(['?:', '??', '||', '&&']);

/** What the call graph does when the cargo arrives somewhere. */
export interface Arrivals {
  called(call: Call, cargo: Cargo): void;
  passed(call: Call, argument: Expr, cargo: Cargo): void;
  returned(fn: Fn, cargo: Cargo): void;
}

/**
 * Follows values forward to every call that might use them. It errs on the side of too many, and never takes
 * the same step twice: it only picks the calls that are worth evaluating.
 */
export class Flow {
  readonly #seen = new Map<object | string, number>();
  readonly #queue: [Expr | Binding, Cargo][] = [];

  constructor(
    private readonly ev: Evaluation,
    private readonly arrivals: Arrivals,
  ) {}

  track(node: Expr | Binding | undefined, cargo: Cargo | undefined): void {
    if (node && cargo && this.isFirst(node, cargo)) this.#queue.push([node, cargo]);
  }

  /** Tracks every read of a property or global of that name. */
  trackName(name: string, cargo: Cargo): void {
    if (this.isFirst(name, cargo)) for (const node of this.ev.codebase.mentionsOf(name)) this.track(node, cargo);
  }

  /** Whether this cargo passes here for the first time. */
  isFirst(place: object | string, cargo: Cargo): boolean {
    const before = this.#seen.get(place) ?? 0;
    if ((before & cargo) === 0) this.#seen.set(place, before | cargo);
    return (before & cargo) === 0;
  }

  /** Takes one step, and says whether there was one to take. */
  advance(): boolean {
    const next = this.#queue.pop();
    if (!next) return false;
    const [node, cargo] = next;
    if (node.kind === 'binding') this.#fromBinding(node, cargo);
    else this.#fromExpr(node, cargo);
    return true;
  }

  #fromBinding(binding: Binding, cargo: Cargo): void {
    const { refs, role, name, fn } = binding;
    if (cargo !== Cargo.clue && isData(binding)) return;
    for (const ref of refs) this.track(ref, cargo);
    if (role === 'variable' || (cargo === Cargo.presumedHolder && role === 'member' && !COLLECTION.test(name))) return;
    const isWhole =
      role === 'export' && (name === 'default' || binding === fn.file.stars || binding === fn.file.commonjs);
    if (!isWhole) this.trackName(name, cargo);
    const asModule = isWhole ? cargo : cargo === Cargo.callable ? Cargo.holder : undefined;
    if (role === 'export' && asModule && this.isFirst(fn.file, asModule)) {
      for (const node of this.ev.codebase.importersOf(fn.file)) this.track(node, asModule);
    }
  }

  #fromExpr(expr: Expr, arriving: Cargo): void {
    const { into } = expr;
    if (expr.kind === 'class') for (const self of expr.selves) this.track(self, arriving);
    const movesOn = into !== undefined && into.kind !== 'member' && (into.kind !== 'call' || into.callee !== expr);
    const cargo = movesOn && isDoubtful(expr) ? confirm(this.ev, expr, arriving) : arriving;
    if (!cargo || (isPresumed(cargo) && (into?.kind === 'entry' || into?.kind === 'exit') && !isHandedOn(expr, into)))
      return;
    switch (into?.kind) {
      case 'entry':
        return this.#intoEntry(into, cargo);
      case 'array':
        return this.track(into, expr.kind === 'spread' ? cargo : WRAPPED[cargo]);
      case 'index':
        return this.track(into, UNWRAPPED[cargo]);
      case 'exit':
        return this.#returnFrom(into.fn, cargo);
      case 'call':
        if (into.callee !== expr) return this.#passTo(into, expr, cargo);
        if (isCallable(cargo) || cargo === Cargo.package) this.arrivals.called(into, cargo);
        return;
      case 'member':
        return this.#throughMember(into, cargo);
      case 'operation':
        if (CHOICE.has(into.operator)) this.track(into, cargo);
        return;
      default:
        return this.track(into, cargo);
    }
  }

  #intoEntry({ key, owner }: Entry, cargo: Cargo): void {
    if (key === undefined) return this.track(owner, cargo);
    const constant = typeof key !== 'string' && key.kind === 'ref' ? key.binding.assignments[0]?.value : undefined;
    const name = typeof key === 'string' ? key : constant?.kind === 'literal' ? String(constant.value) : undefined;
    // A tool's name matters only with the object around it.
    if (name !== undefined && name !== 'name' && cargo !== Cargo.outerHolder) this.trackName(name, cargo);
    this.track(owner, WRAPPED[cargo]);
  }

  #returnFrom(fn: Fn, cargo: Cargo): void {
    if (fn.isGetter) this.trackName(fn.name, cargo);
    else this.arrivals.returned(fn, cargo);
  }

  #passTo(call: Call, argument: Expr, cargo: Cargo): void {
    const isPair = call.callee.kind === 'member' && call.callee.name === 'set';
    const stored = argument.kind === 'spread' ? cargo : WRAPPED[cargo];
    this.track(call.stores, stored);
    if (isPair && stored) this.track(call.stores, WRAPPED[stored]);
    this.arrivals.passed(call, argument, cargo);
    if (argument.kind === 'spread' && UNWRAPPED[cargo]) this.arrivals.passed(call, argument, UNWRAPPED[cargo]);
  }

  /** Any other property is reached by its name. */
  #throughMember(member: Member, cargo: Cargo): void {
    const { name, into: call } = member;
    if (name === 'default' || (cargo === Cargo.package && name !== 'then' && name !== 'bind'))
      return this.track(member, cargo);
    if (call?.kind !== 'call' || call.callee !== member || !YIELDING.has(name)) return;
    const isWhole = name === 'then' || name === 'bind';
    const element = isWhole ? cargo : UNWRAPPED[cargo];
    if (!element) return;
    if (PICKING.has(name) || name === 'get') this.track(call, element);
    if (name === 'bind' || KEEPING.has(name) || /^(?:concat|values|entries)$/.test(name)) this.track(call, cargo);
    const [callback] = call.args;
    if (callback?.kind === 'function')
      for (const param of callback.params.slice(0, name === 'reduce' ? 2 : 1)) this.track(param, element);
  }
}

/** Whether a value is stored or returned as one would a function: under a name like a verb's, or from a look-up. */
function isHandedOn(expr: Expr, into: Entry | Exit): boolean {
  if (into.kind === 'exit') return expr.kind === 'index' || expr.kind === 'call';
  return typeof into.key === 'string' && HANDLER_KEY.test(into.key);
}

/** Whether the cargo may have come here by a mere name or by way of a holder. */
function isDoubtful({ kind, into }: Expr): boolean {
  return kind === 'member' || kind === 'index' || into?.kind === 'entry' || into?.kind === 'exit';
}

/** A string by its type, or by a name that no function has. */
function isData({ name, type, assignments }: Binding): boolean {
  return type?.kind === 'literal' || (DATA_NAME.test(name) && assignments.every(({ value }) => value.kind === 'param'));
}
