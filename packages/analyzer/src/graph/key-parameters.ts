// The parameters that pick something out of a table, as in `emit(event)`. Each constant passed for one gets its own copy.
import type { Call, Expr, Fn, Param, SourceFile } from '../ir/nodes.js';
import { alternativesOf } from '../ir/queries.js';
import { MAX_WRAPPERS } from '../limits.js';
import { append, cached } from '../maps.js';
import type { Modules } from './modules.js';

const methodsIn = new WeakMap<SourceFile, Fn[]>();
const isMethod = ({ into }: Fn): boolean => into?.kind === 'entry' || into?.kind === 'store';

export class KeyParameters {
  readonly #known = new Map<Param, boolean>();
  #methods: Map<string, Fn[]> | undefined;

  constructor(
    private readonly modules: Modules,
    private readonly onRead?: (fn: Fn) => void,
  ) {}

  has(fn: Fn, index: number, depth = 0): boolean {
    const param = fn.params[index];
    if (!param || param.isRest || depth > MAX_WRAPPERS) return false;
    const isKey = (use: Expr): boolean => {
      const { into } = use;
      if (into?.kind === 'call') return into.callee !== use && this.#takesKey(into, into.args.indexOf(use), depth + 1);
      return (into?.kind === 'index' || into?.kind === 'store' || into?.kind === 'entry') && into.key === use;
    };
    this.onRead?.(fn);
    if (!this.#known.has(param)) this.#known.set(param, false).set(param, [...usesOf(param)].some(isKey));
    return this.#known.get(param) === true;
  }

  /** Whether it gives back a decorator that files its argument under a key, as `tool('read')(handler)` does. */
  makesRegistrar(fn: Fn): boolean {
    const [only, other] = fn.exits;
    const made = only?.value?.kind === 'ref' ? only.value.binding.assignments[0]?.value : only?.value;
    const isDecorator = !other && made?.kind === 'function' && made.parent === fn && made.params.length === 1;
    return isDecorator && this.has(fn, 0);
  }

  /** A method's name stands in for its callee here. A wrong guess only costs a needless copy. */
  #takesKey({ callee, file: { language } }: Call, position: number, depth: number): boolean {
    const declared = this.modules.declarationOf(callee)?.assignments[0]?.value;
    if (declared?.kind === 'function') return this.has(declared, position, depth);
    if (callee.kind !== 'member') return callee.kind === 'ref' && position === 0;
    if (position === 0 && (language.methodModel('map', callee.name) ?? language.methodModel('emitter', callee.name)))
      return true;
    this.#methods ??= this.#findMethods();
    return this.#methods.get(callee.name)?.some((fn) => this.has(fn, position, depth)) ?? false;
  }

  #findMethods(): Map<string, Fn[]> {
    const methods = new Map<string, Fn[]>();
    for (const file of this.modules.codebase.sorted())
      for (const fn of cached(methodsIn, file, () => file.functions.filter(isMethod))) append(methods, fn.name, fn);
    return methods;
  }
}

/** The expressions that have a parameter's value. */
function usesOf(param: Param): Set<Expr> {
  const uses = new Set<Expr>([param]);
  for (const use of uses) {
    const { into } = use;
    if (into?.kind === 'binding') for (const ref of into.refs) uses.add(ref);
    else if (into?.kind === 'operation' && alternativesOf(into.operator, into.operands)?.includes(use)) uses.add(into);
  }
  return uses;
}
