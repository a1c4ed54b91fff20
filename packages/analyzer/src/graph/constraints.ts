// The solver: variables hold tokens, subset edges copy them, and listeners add constraints as they arrive.
// A variable's own constraints are added only once something reads it, so what no call depends on costs nothing.
import { MAX_ACTIVE_MOVES, MAX_ACTIVE_OBJECTS, MAX_ACTIVE_TOKENS, MAX_ALL_MOVES } from '../limits.js';
import { MAX_HOLDERS, MAX_PASSIVE_TOKENS } from '../limits.js';
import { plus } from '../maps.js';
import { FOREIGN, isAllocation, isWatchedCallee, OVERFLOW, PASSIVE, SCALAR, whenProven } from './tokens.js';
import type { Allocation, Token } from './tokens.js';

type Listener = (token: Token) => void;
type Job = () => void;

/** Up to this size, searching a list is faster than keeping a set. */
const SHORT = 16;

export class Variable {
  tokens: Token[] | undefined = undefined;
  index: Set<Token> | undefined = undefined;
  passiveTokens = 0;
  /** Its active objects and lists. */
  holders = 0;
  /** How many of its tokens its readers have seen. */
  delivered = 0;
  readers: (Variable | Listener)[] | undefined = undefined;
  /** The variables that its tokens come from. */
  inputs: Variable[] | undefined = undefined;
  /** The variables for what is read from it, which all who read the same thing share. */
  loads: Map<unknown, Variable> | undefined = undefined;
  /** The token that it holds, when it can hold no other. */
  only: Token | undefined = undefined;
  isRead = false;
  /** Whatever gets into it is activated, as when an active token is stored on what it holds. */
  isTracked = false;
  whenTracked: Job | undefined = undefined;
  /** It is a field of a passive token, so an active value is read from the twin's. */
  isPassive = false;

  /** `fill` adds its constraints, when it is first read. */
  constructor(public fill?: (variable: Variable) => void) {}
}

export class Constraints {
  readonly empty = new Variable();
  #count = 0;
  #activeObjects = 0;
  #activeInstances = 0;
  /** How often an active token has been put in a variable. */
  #moves = 0;
  #jobs: (Job | Variable)[] = [];
  #idleJobs: Job[] = [];
  readonly #changed: Variable[] = [];
  readonly #opaque = new Map<Token, Variable>();

  get isPastLimit(): boolean {
    return this.isSpent || Math.max(this.#activeObjects, this.#activeInstances) > MAX_ACTIVE_OBJECTS;
  }

  /** From here on it follows only the functions that lead to a site, and keeps few things apart. */
  get isSpent(): boolean {
    return this.#moves > MAX_ACTIVE_MOVES;
  }

  nextId(): number {
    return ++this.#count;
  }

  /** The variable that holds just this token. */
  constant(token: Token): Variable {
    let variable = token.kind === 'opaque' ? this.#opaque.get(token) : token.alone;
    if (variable) return variable;
    variable = new Variable();
    variable.tokens = [token];
    variable.only = token;
    variable.delivered = 1;
    variable.isRead = true;
    // The opaque tokens outlive an analysis, so nothing is kept on them.
    if (token.kind === 'opaque') this.#opaque.set(token, variable);
    else token.alone = variable;
    return variable;
  }

  add(variable: Variable, token: Token): void {
    const { tokens, index } = variable;
    if (index ? index.has(token) : tokens?.includes(token)) return;
    if (token.isActive) {
      if (variable.isPassive && token.kind !== 'module') return;
      // Reflection can make everything lead to everything, so there has to be an end.
      if (++this.#moves > MAX_ALL_MOVES && tokens && !(isAllocation(token) && token.home === variable))
        return this.add(variable, OVERFLOW);
      const most = this.isSpent ? MAX_HOLDERS * 2 : MAX_ACTIVE_TOKENS;
      const isFull = token.kind === 'literal' ? variable.holders++ >= MAX_HOLDERS : (tokens?.length ?? 0) >= most;
      if (isFull) return this.add(variable, OVERFLOW);
    } else if (token.kind !== 'opaque' && !isWatchedCallee(token)) {
      if (variable.isTracked && isAllocation(token) && !this.isSpent) this.follow(token);
      if (variable.passiveTokens === MAX_PASSIVE_TOKENS) return this.#blur(variable, token);
      variable.passiveTokens++;
    }
    if (token === PASSIVE && variable.isTracked)
      this.later(() => variable.inputs?.forEach((input) => this.track(input)));
    if (variable.delivered === (variable.tokens?.length ?? 0)) this.#changed.push(variable);
    variable.tokens = plus(variable.tokens, token);
    if (variable.tokens.length > SHORT) (variable.index ??= new Set(variable.tokens)).add(token);
  }

  /** Makes `to` hold all that `from` holds, or all that `keeps` lets through. */
  subset(from: Variable, to: Variable, keeps?: (token: Token) => boolean): void {
    if (from === to) return;
    this.dependsOn(to, from);
    this.#read(from, keeps ? (token) => keeps(token) && this.add(to, token) : to);
  }

  /** Calls back for each token of a variable, present or future. */
  listen(variable: Variable, listener: Listener): void {
    this.#read(variable, listener);
  }

  /** Calls back once, when a variable first holds an active token. */
  whenActive(variable: Variable, job: Job): void {
    if (variable.only?.isActive === false) return;
    let isDone = false;
    const once = (): void => {
      if (!isDone) job();
      isDone = true;
    };
    this.#read(variable, (token) => {
      if (token.isActive && !isDone) whenProven(token, once);
    });
  }

  /** Adds constraints for a variable, as soon as something reads it. */
  whenRead(variable: Variable, job: Job): void {
    if (variable.isRead) return job();
    const { fill } = variable;
    const both = (): void => {
      this.later(job);
      this.later(() => fill?.(variable));
    };
    variable.fill = fill ? both : job;
  }

  dependsOn(variable: Variable, input: Variable): void {
    if (input.only?.isActive === false || input === this.empty) return;
    variable.inputs = plus(variable.inputs, input);
    if (variable.isTracked && variable.tokens?.includes(PASSIVE)) this.track(input);
  }

  /** Gives a token an active twin, for it leads to a site or holds something that does. */
  activate(token: Allocation, hasActiveMethod = false): void {
    this.follow(token, hasActiveMethod);
    const twin = token.isActive ? token : token.twin;
    const waiting = twin?.whenProven;
    if (twin) twin.whenProven = undefined;
    for (const job of waiting ?? []) this.later(job);
  }

  /** Gives a token an active twin only so that every store on it is seen. */
  follow(token: Allocation, hasActiveMethod = false): void {
    if (token.twin || token.isActive) return;
    if (token.kind === 'literal' && ++this.#activeObjects > MAX_ACTIVE_OBJECTS) return this.#expose(token);
    if (token.kind === 'instance' && !hasActiveMethod && ++this.#activeInstances > MAX_ACTIVE_OBJECTS)
      return this.#expose(token);
    const [alone, properties, fields] = [undefined, undefined, undefined];
    const twin = {
      ...token,
      id: this.nextId(),
      isActive: true,
      isBlurred: false,
      twin: token,
      whenProven: token.kind === 'closure' ? undefined : [],
      alone,
      properties,
      fields,
    };
    Object.assign(token, { twin });
    this.add(token.home, twin as Allocation);
  }

  /** Activates all that may get into a variable. Where it has lost track of some, they are looked for upstream. */
  track(start: Variable): void {
    const pending = this.isSpent ? [] : [start];
    for (let variable; (variable = pending.pop());) {
      if (variable.isTracked || variable === this.empty) continue;
      variable.isTracked = true;
      if (variable.whenTracked) this.later(variable.whenTracked);
      for (const token of variable.tokens ?? []) if (isAllocation(token)) this.follow(token);
      if (variable.tokens?.includes(PASSIVE)) for (const input of variable.inputs ?? []) pending.push(input);
    }
  }

  later(job: Job): void {
    this.#jobs.push(job);
  }

  /** Waits until nothing else is left to do. */
  whenIdle(job: Job): void {
    this.#idleJobs.push(job);
  }

  /** Solves as far as this variable needs, and gives what it holds. */
  tokensOf(variable: Variable): readonly Token[] {
    this.#demand(variable);
    this.solve();
    return variable.tokens ?? [];
  }

  solve(): void {
    while (this.#jobs.length + this.#changed.length + this.#idleJobs.length > 0) {
      const isIdle = this.#jobs.length + this.#changed.length === 0;
      const jobs = isIdle ? this.#idleJobs : this.#jobs;
      if (isIdle) this.#idleJobs = [];
      else this.#jobs = [];
      for (const job of jobs) {
        if (typeof job === 'function') job();
        else this.#fill(job);
      }
      for (const variable of this.#changed) this.#propagate(variable);
      this.#changed.length = 0;
    }
  }

  /** Past the limit an object stays passive, and gives what it holds to all who can see it. */
  #expose(token: Allocation): void {
    if (token.isExposed) return;
    token.isExposed = true;
    for (const field of token.fields?.values() ?? []) {
      field.isPassive = false;
      for (const { tokens } of field.inputs ?? [])
        for (const each of tokens ?? []) if (each.isActive) this.add(field, each);
    }
  }

  #blur(variable: Variable, token: Token): void {
    this.add(variable, token.kind === 'constant' ? SCALAR : token.kind === 'external' ? FOREIGN : PASSIVE);
    if (!isAllocation(token) || token.isBlurred) return;
    token.isBlurred = true;
    // Stores on it are no longer all seen.
    if (token.kind !== 'closure') for (const field of token.fields?.values() ?? []) this.add(field, SCALAR);
  }

  #demand(variable: Variable): void {
    if (!variable.isRead && variable.fill) this.#jobs.push(variable);
    variable.isRead = true;
  }

  #fill(variable: Variable): void {
    const { fill } = variable;
    variable.fill = undefined;
    fill?.(variable);
  }

  #read(variable: Variable, reader: Variable | Listener): void {
    if (variable === this.empty) return;
    this.#demand(variable);
    if (!variable.only) variable.readers = plus(variable.readers, reader);
    const { tokens, delivered } = variable;
    for (let at = 0, token; at < delivered && (token = tokens?.[at]); at++) this.#deliver(token, reader);
  }

  #propagate(variable: Variable): void {
    for (let token; (token = variable.tokens?.[variable.delivered]);) {
      variable.delivered++;
      // A reader that is added meanwhile has been given this token already.
      const count = variable.readers?.length ?? 0;
      for (let at = 0, reader; at < count && (reader = variable.readers?.[at]); at++) this.#deliver(token, reader);
    }
  }

  #deliver(token: Token, reader: Variable | Listener): void {
    if (typeof reader === 'function') reader(token);
    else this.add(reader, token);
  }
}
