// What the flow is following at some point.
import type { Expr } from '../ir/nodes.js';
import { AGENT_TOOL_NAMES, AGENT_TYPE_KEY, TOOL_INPUT_KEYS } from '../models/spawners.js';
import type { Evaluation } from '../values/context.js';
import { isOpaque, type Frame, type Value } from '../values/values.js';

/** Each is a bit, so that one number records which have passed a place. */
export const Cargo = {
  /** A function or a class. */
  callable: 1,
  /** A list, an object or a module with a callable in it. */
  holder: 2,
  /** A holder of holders, such as a list of tools. */
  outerHolder: 4,
  /** A package, or anything read from it. */
  package: 8,
  /** A value that makes the call it is handed to worth a look. */
  clue: 16,
  /** What has only the name of a callable or a holder. It is followed less far, or it would lead everywhere. */
  presumedCallable: 32,
  presumedHolder: 64,
} as const;
export type Cargo = (typeof Cargo)[keyof typeof Cargo];

export const WRAPPED: Partial<Record<Cargo, Cargo>> = {
  [Cargo.callable]: Cargo.holder,
  [Cargo.holder]: Cargo.outerHolder,
  [Cargo.clue]: Cargo.clue,
};

export const UNWRAPPED: Partial<Record<Cargo, Cargo>> = {
  [Cargo.holder]: Cargo.callable,
  [Cargo.outerHolder]: Cargo.holder,
  [Cargo.package]: Cargo.package,
  [Cargo.presumedHolder]: Cargo.presumedCallable,
};

export const isCallable = (cargo: Cargo): boolean => cargo === Cargo.callable || cargo === Cargo.presumedCallable;
export const isPresumed = (cargo: Cargo): boolean => cargo >= Cargo.presumedCallable;

/** What an expression really carries, when it may have been reached by a mere name or through a holder. */
export function confirm(ev: Evaluation, expr: Expr, cargo: Cargo): Cargo | undefined {
  if (expr.kind === 'function' || expr.kind === 'class' || expr.kind === 'object' || expr.kind === 'array')
    return cargo;
  const values = ev.evaluate(expr, ev.base);
  const isParameter = expr.kind === 'ref' && values.some((value) => value.kind === 'open' && value.path.length === 0);
  if (isParameter && cargo === Cargo.callable) return cargo;
  if (cargo === Cargo.clue) return values.some(isClue) ? cargo : undefined;
  if (cargo === Cargo.package)
    return values.some(({ kind }) => kind !== 'constant' && kind !== 'unknown') ? cargo : undefined;
  if (isCallable(cargo)) {
    const isImported = (value: Value): boolean =>
      value.kind === 'external' && value.module !== '' && value.module !== 'process';
    if (values.some((value) => isCode(value) || isImported(value))) return cargo;
    return values.some(isOpaque) ? Cargo.presumedCallable : undefined;
  }
  if (values.some((value) => holdsCode(ev, value, 2))) return cargo;
  const isCollection = (value: Value): boolean =>
    value.kind === 'object'
      ? value.entries.some(({ key }) => typeof key !== 'string')
      : value.kind === 'open' || value.kind === 'list';
  return cargo !== Cargo.outerHolder && values.some(isCollection) ? Cargo.presumedHolder : undefined;
}

function isClue(value: Value): boolean {
  if (value.kind !== 'object') return value.kind === 'constant' && AGENT_TOOL_NAMES.has(value.value);
  return value.entries.some(
    ({ key }) => key === AGENT_TYPE_KEY || key === 'params' || TOOL_INPUT_KEYS.includes(key as string),
  );
}

const isCode = ({ kind }: Value): boolean => kind === 'function' || kind === 'class' || kind === 'module';

function holdsCode(ev: Evaluation, value: Value, depth: number): boolean {
  const within = (expr: Expr, frame: Frame): boolean => {
    // What a call or a property gives is costly to learn, and is mostly data.
    const source = expr.kind === 'ref' && expr.binding.fn.parent ? expr.binding.assignments[0]?.value : expr;
    if (source?.kind === 'call' && expr.into?.kind !== 'array') return false;
    if (!source || source.kind === 'member' || source.kind === 'operation' || source.kind === 'template') return false;
    return ev.evaluate(expr, frame).some((inner) => isCode(inner) || (depth > 0 && holdsCode(ev, inner, depth - 1)));
  };
  if (value.kind === 'list') return value.items.some(({ expr, frame }) => within(expr, frame));
  if (value.kind !== 'object') return value.kind === 'module';
  return (
    value.entries.some((entry) => within(entry.value, value.frame)) ||
    (value.base !== undefined && holdsCode(ev, value.base, depth))
  );
}
