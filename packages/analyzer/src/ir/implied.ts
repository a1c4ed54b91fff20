// Nodes for what the source does without spelling it out, such as taking each element of a list.
import type * as IR from './nodes.js';

type Fields<T extends IR.Expr> = Omit<T, keyof IR.Located | 'into'>;

/** A node in the place of another. */
function implied<T extends IR.Expr>({ file, start, end }: IR.Located, fields: Fields<T>): T {
  return { file, start, end, into: undefined, ...fields } as T;
}

export const unknown = (at: IR.Located): IR.Expr => implied(at, { kind: 'unknown' });
export const literal = (at: IR.Located, value: IR.Primitive): IR.Expr =>
  implied<IR.Literal>(at, { kind: 'literal', value });
export const member = (object: IR.Expr, name: string): IR.Member =>
  implied<IR.Member>(object, { kind: 'member', object, name });
export const index = (object: IR.Expr, key?: IR.Expr): IR.Expr =>
  implied<IR.Index>(object, { kind: 'index', object, key });
export const anyProperty = (object: IR.Expr): IR.Expr => index(object, unknown(object));
export const spread = (value: IR.Expr): IR.Expr => implied<IR.Spread>(value, { kind: 'spread', value });
export const array = (at: IR.Located, items: IR.Expr[]): IR.Expr => implied<IR.ArrayExpr>(at, { kind: 'array', items });
export const template = (at: IR.Located, parts: IR.Expr[]): IR.Expr =>
  implied<IR.Template>(at, { kind: 'template', parts });
export const operation = (at: IR.Located, operator: string, operands: IR.Expr[]): IR.Operation =>
  implied<IR.Operation>(at, { kind: 'operation', operator, operands });
export const either = (at: IR.Located, operands: IR.Expr[]): IR.Operation => operation(at, 'either', operands);

/** Something from a package that the file need not import. With no module it is a global. */
export function packageMember(at: IR.Located, specifier: string, dotted: string): IR.Expr {
  const [first = '', ...rest] = dotted.split('.');
  if (specifier === '') return rest.reduce<IR.Expr>(member, implied<IR.Global>(at, { kind: 'global', name: first }));
  const step = { fn: at.file.top, path: undefined, loop: undefined };
  const module = implied<IR.Import>(at, {
    kind: 'import',
    specifier,
    runs: false,
    resolution: { kind: 'package' },
    ...step,
  });
  return [first, ...rest].reduce<IR.Expr>(member, module);
}

export function object(
  at: IR.Located,
  pairs: (readonly [IR.Entry['key'], IR.Expr])[],
  native?: IR.ObjectExpr['native'],
): IR.Expr {
  const owner = implied<IR.ObjectExpr>(at, { kind: 'object', entries: [], native });
  owner.entries = pairs.map(([key, value]) => ({ kind: 'entry', key, value, owner }));
  return owner;
}

/** The argument at a position, which a spread may supply. */
export function argumentAt(args: IR.Expr[], position: number): IR.Expr | undefined {
  const first = args.findIndex((arg, at) => at === position || arg.kind === 'spread');
  const arg = args[first];
  if (arg?.kind !== 'spread') return arg;
  if (first === args.length - 1) return index(arg.value, literal(arg, position - first));
  return index(array(arg, args.slice(first)));
}

/** The arguments from a position on, as a list. */
export function argumentsFrom(at: IR.Located, args: IR.Expr[], position: number): IR.Expr {
  const first = args.findIndex((arg, each) => each === position || arg.kind === 'spread');
  const rest = first === -1 ? [] : args.slice(first);
  return rest.length === 1 && rest[0]?.kind === 'spread' && first === position ? rest[0].value : array(at, rest);
}

/** What one call of a built-in does. */
export class Expansion {
  readonly calls: IR.Call[] = [];
  readonly stores: IR.Store[] = [];
  result: IR.Expr | undefined;
  /** A listener that it adds. If nothing in view emits its event, it is taken to run at this call. */
  listener: IR.Expr | undefined;

  constructor(private readonly at: IR.Call) {}

  call(callee: IR.Expr, args: IR.Expr[], form: IR.Call['form'], self?: IR.Expr): IR.Call {
    const call = { ...this.at, callee, args, form, self, written: this.at.written ?? this.at };
    this.calls.push(call);
    return call;
  }

  store(object: IR.Expr, key: IR.Store['key'], value: IR.Expr): void {
    const { file, start, end, fn, path, loop } = this.at;
    this.stores.push({ kind: 'store', file, start, end, fn, path, loop, object, key, value });
  }
}
