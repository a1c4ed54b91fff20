import type { Binding, Call, Expr, Fn, Holder, Member } from '../extract/summary.js';
import { YIELDING } from '../known/collections.js';
import { addNew } from '../maps.js';
import type { Codebase } from './codebase.js';

const CHOICE = new Set(['?:', '??', '||', '&&']);

/** What the call graph does when a tracked value arrives somewhere. */
export interface Arrivals {
  called(call: Call): void;
  passed(call: Call, argument: Expr): void;
  returned(fn: Fn): void;
}

/**
 * Follows values forward to every call that might use them. It errs on the side of too many, and never looks at
 * a place twice: it only picks the calls that are worth evaluating.
 */
export class Flow {
  readonly #seen = new Set<Holder | string>();
  readonly #queue: (Expr | Binding)[] = [];

  constructor(
    private readonly codebase: Codebase,
    private readonly arrivals: Arrivals,
  ) {}

  track(node: Expr | Binding | undefined): void {
    if (node && addNew(this.#seen, node)) this.#queue.push(node);
  }

  /** Tracks every read of a property or global of that name. */
  trackName(name: string): void {
    if (addNew(this.#seen, name)) for (const node of this.codebase.mentionsOf(name)) this.track(node);
  }

  /** Takes one step, and says whether there was one to take. */
  advance(): boolean {
    const node = this.#queue.pop();
    if (node?.kind === 'binding') this.#fromBinding(node);
    else if (node) this.#fromExpr(node);
    return node !== undefined;
  }

  #fromBinding({ refs, role, name, fn }: Binding): void {
    for (const ref of refs) this.track(ref);
    if (role === 'variable') return;
    if (role === 'member' || name !== 'default') this.trackName(name);
    if (role === 'export' && addNew(this.#seen, `importers of ${fn.file.name}`)) {
      for (const node of this.codebase.importersOf(fn.file)) this.track(node);
    }
  }

  #fromExpr(expr: Expr): void {
    if (expr.kind === 'class') for (const self of expr.selves) this.track(self);
    const { into } = expr;
    switch (into?.kind) {
      case 'entry':
        // A tool's name matters only with the object around it.
        if (expr.kind === 'literal' || into.key === 'name') return this.track(into.owner);
        if (typeof into.key === 'string') this.trackName(into.key);
        else if (into.key) this.#fromComputedKey(into.key);
        return this.track(into.owner);
      case 'exit':
        // A getter's result is read by its name.
        if (into.fn.isGetter) this.track(into.fn);
        return this.arrivals.returned(into.fn);
      case 'call':
        if (into.callee === expr) return this.arrivals.called(into);
        this.track(into.stores);
        return this.arrivals.passed(into, expr);
      case 'member':
        return this.#throughMember(into);
      case 'operation':
        if (CHOICE.has(into.operator)) this.track(into);
        return;
      default:
        return this.track(into);
    }
  }

  #fromComputedKey(key: Expr): void {
    const source = key.kind === 'ref' ? key.binding.assignments[0]?.value : undefined;
    if (source?.kind === 'literal') this.trackName(String(source.value));
  }

  /** Other properties are reached by their names. */
  #throughMember(member: Member): void {
    if (member.name === 'default') return this.track(member);
    const call = member.into;
    if (call?.kind !== 'call' || call.callee !== member || !YIELDING.has(member.name)) return;
    this.track(call);
    const [callback] = call.args;
    if (callback?.kind === 'function') for (const param of callback.params.slice(0, 2)) this.track(param);
  }
}
