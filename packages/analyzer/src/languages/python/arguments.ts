// Arguments that are passed by name. A call has them in one object after the others, until its callee is known.
import { argumentAt, argumentsFrom, literal, member, object, operation, spread } from '../../ir/implied.js';
import type { Call, Entry, Expr, Fn, Located } from '../../ir/nodes.js';
import { cached } from '../../maps.js';

/** A function's parameters are its named ones, then `**kwargs`, then `*args`. */
export interface Signature {
  names: string[];
  /** How many of the names may be passed by position. */
  positional: number;
  takesKeywords?: boolean;
  takesRest?: boolean;
}

export const signatures = new WeakMap<Fn, Signature>();
const known = new WeakMap<Fn, WeakMap<Call, Expr[]>>();

export function argumentsFor(call: Call, fn: Fn): Expr[] {
  const signature = signatures.get(fn);
  if (!signature) return call.args;
  return cached(
    cached(known, fn, () => new WeakMap<Call, Expr[]>()),
    call,
    () => bind(call, call.args, signature),
  );
}

export function splitArguments(args: Expr[]): [positional: Expr[], keywords: Entry[]] {
  const last = args.at(-1);
  return last?.kind === 'object' && last.native === 'keywords' ? [args.slice(0, -1), last.entries] : [args, []];
}

/** The arguments of a standard function, whose parameters are given as "file mode". One that is absent is undefined. */
export function inOrder(at: Located, args: Expr[], parameters: string): Expr[] {
  const names = parameters.split(' ');
  return bind(at, args, { names, positional: names.length });
}

function bind(at: Located, args: Expr[], { names, positional, takesKeywords, takesRest }: Signature): Expr[] {
  const [placed, keywords] = splitArguments(args);
  const bound = names.map((name, position) => {
    const written = keywords.find(({ key }) => key === name)?.value;
    if (written) return written;
    const byPosition = position < positional ? argumentAt(placed, position) : undefined;
    if (byPosition && placed.includes(byPosition)) return byPosition;
    const spreads = keywords.flatMap(({ key, value }) => (key === undefined ? member(value, name) : []));
    const [first = literal(at, undefined), ...others] = byPosition ? [byPosition, ...spreads] : spreads;
    return others.reduce((left, right) => operation(at, '??', [left, right]), first);
  });
  if (takesKeywords) {
    const left = keywords.filter(({ key }) => !names.includes(key as string));
    bound.push(
      object(
        at,
        left.map(({ key, value }) => [key, value]),
        'map',
      ),
    );
  }
  if (!takesRest) return bound;
  const isPlaced = placed.slice(0, positional).every(({ kind }) => kind !== 'spread');
  return [...bound, ...(isPlaced ? placed.slice(positional) : [spread(argumentsFrom(at, placed, positional))])];
}
