// What the solver works with. A token stands for the run-time values that one place in the code makes.
//
// Most of a program has nothing to do with a spawn or a write, so a token starts passive: a variable keeps only a few
// passive tokens apart, and they share copies of functions. A token that leads to a site, or holds one that does,
// gains an active twin. That is followed everywhere and kept apart, and the passive one no longer counts.
import type { Expansion } from '../ir/implied.js';
import type { AccessPath, Language } from '../ir/language.js';
import type * as IR from '../ir/nodes.js';
import type { Variable } from './constraints.js';

export type Token = Allocation | Module | External | Constant | Opaque;
export type Allocation = Closure | Instance | Literal;

/** A property's name, or the symbol, class or function that is a key. */
export type Key = string | Token;

interface Holder {
  id: number;
  isActive: boolean;
  /** The variable that holds this token and nothing else. */
  alone?: Variable;
  /** What is stored on it. */
  properties?: Property[];
  /** The properties that something reads. */
  fields?: Map<Key, Variable>;
}

interface Allocated<Self> extends Holder {
  /** Where it is made. */
  activation: Activation;
  /** The variable that it starts from, and so does its twin. */
  home: Variable;
  /** The other of the pair. */
  twin?: Self;
  /** It is active only so that a store can find it. These wait for it to really hold something that leads to a site. */
  whenProven?: (() => void)[];
  /** It would have a twin, but for a limit. */
  isExposed?: boolean;
  /** Some variable has lost track of it. */
  isBlurred?: boolean;
}

export interface Property {
  /** Undefined where the store copies another object's properties. */
  key: Key | undefined;
  store: IR.Store;
  activation: Activation;
}

/** A function or a class. */
export interface Closure extends Allocated<Closure> {
  kind: 'closure';
  fn: IR.Fn;
  copies: Map<string, Activation>;
}

export interface Instance extends Allocated<Instance> {
  kind: 'instance';
  of: Closure;
  /** The `new`, or for an instance that is made out of view the constructor. */
  node: IR.Expr;
}

export interface Literal extends Allocated<Literal> {
  kind: 'literal';
  node: IR.ObjectExpr | IR.ArrayExpr;
}

export interface Module extends Holder {
  kind: 'module';
  file: IR.SourceFile;
  /** A module is always followed, but what holds it becomes active only once one of its exports is. */
  whenProven(job: () => void): void;
}

export interface External extends Holder, AccessPath {
  kind: 'external';
  language: Language;
  /** It may be a site's callee, so no variable loses track of it. */
  isWatched: boolean;
  /** It is, or lies inside, what a call gave. */
  isResult: boolean;
}

/** A string or a number that may be a key. */
export interface Constant extends Holder {
  kind: 'constant';
  value: string;
}

export interface Opaque extends Holder {
  kind: 'opaque';
  /** "passive" stands for passive tokens, "foreign" for what a package gave, and "overflow" lies past a limit. */
  origin: 'scalar' | 'passive' | 'foreign' | 'unknown' | 'overflow';
}

const opaque = (origin: Opaque['origin'], id: number): Opaque => ({ kind: 'opaque', id, isActive: false, origin });
export const SCALAR = opaque('scalar', -1);
export const PASSIVE = opaque('passive', -2);
export const FOREIGN = opaque('foreign', -3);
export const UNKNOWN = opaque('unknown', -4);
export const OVERFLOW = opaque('overflow', -5);

/** The key that may be any. */
export const ANY: Key = opaque('unknown', -6);

/** One copy of a function, for the callers that hand it the same active tokens. A file's top level has one. */
export interface Activation {
  id: number;
  fn: IR.Fn;
  /** The activation whose variables it sees. */
  outer: Activation | undefined;
  /** For the copy of a factory that one call has to itself, the activation that makes the call. */
  creator: Activation | undefined;
  /** The tokens that tell it from the other copies, by parameter. `this` is -1. Undefined for the copy that takes any. */
  given: ReadonlyMap<number, Token> | undefined;
  /** A call that hands over an active function goes to another copy. */
  takesNoFunction?: boolean;
  self: Variable;
  /** The variables of its expressions and bindings, made when something first asks. */
  variables: Map<object, Variable>;
  /** The parameters that something reads. */
  params: [IR.Param, Variable][];
  invocations: Map<IR.Call, Invocation>;
  /** Every edge that ever led here, or from here. */
  incoming: Edge[];
  outgoing: Edge[];
  /** Code that is not in view may call it. */
  isRoot: boolean;
  /** A root leads to it. */
  isLive: boolean;
}

/** One call, in one activation. */
export interface Invocation {
  call: IR.Call;
  activation: Activation;
  links: Link[];
  /** What it calls outside the project. */
  externals: External[];
  /** What it does as a built-in. */
  expansions: Expansion[];
  /** The most doubtful of the values that it calls and that cannot be seen into. */
  opaque: Opaque | undefined;
  /** Its arguments were handed to code that is not in view. */
  hasEscaped: boolean;
  result: Variable | undefined;
}

/** One call and one function that it calls. */
export interface Link {
  invocation: Invocation;
  closure: Closure;
  /** Undefined when a package supplies them. */
  args: IR.Expr[] | undefined;
  isByType: boolean;
  /** The variables whose tokens choose among the copies, by parameter. */
  inputs: [number, Variable][];
  edges: Edge[];
  isFactory: boolean;
  isDue: boolean;
}

export interface Edge {
  /** For a callback, the call that is handed it. */
  site: IR.Call | IR.Import;
  from: Activation;
  to: Activation;
  kind: 'call' | 'callback' | 'import';
  /** Undefined when a package supplies them. */
  args: IR.Expr[] | undefined;
  link: Link | undefined;
  /** The call has since been given a copy that fits it better. */
  isStale: boolean;
}

export const isAllocation = (token: Token): token is Allocation =>
  token.kind === 'closure' || token.kind === 'literal' || token.kind === 'instance';

export const isWatchedCallee = (token: Token): boolean =>
  token.kind === 'external' && token.isWatched && !token.isResult;

/** Calls back once an active token is known to lead to a site, and is not just followed. */
export function whenProven(token: Token, job: () => void): void {
  if (token.kind === 'module') token.whenProven(job);
  else if (isAllocation(token) && token.whenProven) token.whenProven.push(job);
  else job();
}

/** Whether a passive token has been replaced by its twin. */
export const isReplaced = (token: Token): boolean => !token.isActive && isAllocation(token) && token.twin !== undefined;

export const isCurrent = ({ isStale, link }: Edge): boolean => !isStale && !(link && isReplaced(link.closure));

/** The edges that lead to an activation. */
export const callersOf = ({ incoming }: Activation): Edge[] =>
  incoming.filter((edge) => edge.from.isLive && isCurrent(edge));

export function edgesOf({ links }: Invocation): Edge[] {
  const edges: Edge[] = [];
  for (const link of links) for (const edge of link.edges) if (isCurrent(edge)) edges.push(edge);
  return edges;
}

/** The project's functions that a call gives its own arguments. */
export const calleesOf = (invocation: Invocation): Activation[] =>
  edgesOf(invocation).flatMap(({ to, args }) => (args ? to : []));

/** The class whose constructor a function is. */
export const classOf = (fn: IR.Fn): IR.Class | undefined => (fn.owner?.construct === fn ? fn.owner : undefined);

/** The properties that an allocation is written with. */
export function entriesOf(token: Token): IR.Entry[] {
  if (token.kind === 'closure') return classOf(token.fn)?.entries ?? [];
  return token.kind === 'literal' && token.node.kind === 'object' ? token.node.entries : [];
}

/** The built-in that a token is one of. */
export function nativeOf(token: Token): IR.ObjectExpr['native'] | 'list' {
  if (token.kind !== 'literal') return undefined;
  return token.node.kind === 'array' ? 'list' : token.node.native;
}
