// The properties of tokens: what is stored under each key, and what a read gives.
import { anyProperty, array, index, object, unknown } from '../ir/implied.js';
import type { AccessPath, Language } from '../ir/language.js';
import type { Entry, Expr, Store } from '../ir/nodes.js';
import { MAX_ACCESS_PATH } from '../limits.js';
import { plus } from '../maps.js';
import { Variable, type Constraints } from './constraints.js';
import type { PointsTo } from './points-to.js';
import {
  ANY,
  classOf,
  entriesOf,
  FOREIGN,
  isAllocation,
  isWatchedCallee,
  nativeOf,
  PASSIVE,
  SCALAR,
  whenProven,
} from './tokens.js';
import type { Activation, Allocation, External, Key, Module, Property, Token } from './tokens.js';

/** The key under which a loop reads. */
export const ELEMENTS = '[[elements]]';

/** Built-ins keep their state under such keys. */
const isInternal = (key: Key): key is string => typeof key === 'string' && key.startsWith('[[');
const isPosition = (key: Key): boolean => typeof key === 'string' && /^\d/.test(key);
const isStorage = (key: Key): boolean => key === '[[listeners]]' || key === '[[entries]]';

export class Heap {
  /** The names under which some active token is kept. */
  readonly activeNames = new Set<string>();
  /** The names under which something from a package is kept that may be a site's callee. */
  readonly watchedNames = new Set<string>();
  /** The names that are read from objects that a variable has lost track of. */
  readonly blurredNames = new Set<Key>();
  readonly #externals = new Map<string, External>();

  constructor(
    private readonly solver: Constraints,
    private readonly pointsTo: PointsTo,
    private readonly isWatched: (path: AccessPath) => boolean,
  ) {}

  external(language: Language, { module, name }: AccessPath): External {
    const key = `${language.name} ${module}:${name}`;
    const known = this.#externals.get(key);
    if (known) return known;
    const steps = name.split('.');
    // Of a long chain of builder calls, the first and the last say what it is.
    if (steps.length > MAX_ACCESS_PATH)
      return this.external(language, { module, name: steps.toSpliced(1, steps.length - 3).join('.') });
    const [id, isWatched, isResult] = [this.solver.nextId(), this.isWatched({ module, name }), name.includes('()')];
    const token: External = { kind: 'external', id, isActive: false, isWatched, module, name, language, isResult };
    this.#externals.set(key, token);
    return token;
  }

  /** What reading a key gives, from anything that a variable holds. */
  load(from: Variable, key: Key): Variable {
    const { solver } = this;
    if (from.only) return this.field(from.only, key);
    if (from === solver.empty) return from;
    let variable = from.loads?.get(key);
    if (variable) return variable;
    variable = new Variable((into) => {
      solver.dependsOn(into, from);
      solver.listen(from, (token) => solver.subset(this.field(token, key), into));
    });
    (from.loads ??= new Map()).set(key, variable);
    return variable;
  }

  field(token: Token, key: Key): Variable {
    const { solver } = this;
    if (token.kind === 'opaque' || token.kind === 'constant') {
      if (token === PASSIVE) this.blurredNames.add(key);
      return isInternal(key) && key !== ELEMENTS
        ? solver.empty
        : solver.constant(token.kind === 'opaque' ? token : SCALAR);
    }
    let variable = token.fields?.get(key);
    if (variable) return variable;
    variable = token.kind === 'module' && typeof key === 'string' ? this.pointsTo.exported(token.file, key) : undefined;
    if (variable) return variable;
    variable = new Variable((into) => this.#fill(token, key, into));
    variable.isPassive = isAllocation(token) && !token.isActive && !token.isExposed;
    (token.fields ??= new Map()).set(key, variable);
    return variable;
  }

  store(store: Store, activation: Activation): void {
    const { solver, pointsTo } = this;
    const target = pointsTo.of(store.object, activation);
    this.whenKept(store, activation, target);
    solver.listen(target, (token) => {
      // What a package returns stands for the results of many calls, which must not share what is stored on one.
      if (isAllocation(token) || (token.kind === 'external' && !token.isResult))
        this.eachKey(store.key, activation, (key) => this.#add(token, { key, store, activation }));
    });
  }

  /** Activates what holds a property, when that is given an active token. */
  whenKept({ key, value }: Pick<Entry, 'key' | 'value'>, activation: Activation, holder: Allocation | Variable): void {
    const { solver } = this;
    const kept = this.pointsTo.of(value, activation);
    if (kept === solver.empty || (kept.only && !kept.only.isActive && !isWatchedCallee(kept.only))) return;
    const mayBeCallee = typeof key === 'string' && value.kind !== 'call' && value.kind !== 'object';
    let isDone = false;
    const activate = (): void => {
      if (isDone) return;
      isDone = true;
      if (typeof key === 'string') this.activeNames.add(key);
      if (!(holder instanceof Variable)) return solver.activate(holder);
      solver.track(holder);
      solver.listen(holder, (token) => isAllocation(token) && solver.activate(token));
    };
    solver.listen(kept, (token) => {
      if (token.isActive && !isDone) whenProven(token, activate);
      else if (mayBeCallee && isWatchedCallee(token)) this.watchedNames.add(key);
    });
  }

  /** Calls back for each key that an expression may stand for. */
  eachKey<K extends string | undefined>(key: K | Expr, activation: Activation, use: (key: K | Key) => void): void {
    if (typeof key !== 'object') return use(key);
    let isAny = false;
    this.solver.listen(this.pointsTo.of(key, activation), (token) => {
      if (isAny) return;
      if (token.kind === 'constant') return use(token.value);
      if (token.kind === 'closure' || (token.kind === 'literal' && nativeOf(token) === 'symbol'))
        return use((token.isActive && token.twin) || token);
      isAny = true;
      use(ANY);
    });
  }

  #add(token: Token, property: Property): void {
    token.properties = plus(token.properties, property);
    const { key } = property;
    const keys = key === undefined || key === ANY ? [...(token.fields?.keys() ?? [])] : [key, ANY];
    for (const each of keys) {
      const field = token.fields?.get(each);
      // A field that is not filled yet finds the property then.
      if (field && !field.fill) this.#connect(token, property, each, field);
    }
  }

  #connect(token: Token, { key, store, activation }: Property, wanted: Key, into: Variable): void {
    // A computed key hits neither a built-in's state, nor a list's methods, nor a package's own functions.
    const isExact =
      isInternal(wanted) ||
      (wanted !== ANY && (token.kind === 'external' || (nativeOf(token) === 'list' && !isPosition(wanted))));
    if (key !== wanted && (isExact || (key !== undefined && key !== ANY && wanted !== ANY))) return;
    const value = this.pointsTo.of(store.value, activation);
    this.solver.subset(key === undefined ? this.load(value, wanted) : value, into);
  }

  #fill(token: Allocation | Module | External, key: Key, into: Variable): void {
    const { solver, pointsTo } = this;
    if (key === ELEMENTS) return this.#fillElements(token, into);
    for (const property of token.properties ?? []) this.#connect(token, property, key, into);
    if (isStorage(key) || (key === 'prototype' && token.kind === 'closure' && !classOf(token.fn))) {
      const home = isAllocation(token) ? token.activation : pointsTo.anyTop();
      const storage = pointsTo.of(object(home.fn, []), home);
      if (!token.isActive && isAllocation(token)) solver.whenActive(storage, () => solver.activate(token));
      return solver.subset(storage, into);
    }
    if (token.kind === 'module') return this.#fillModule(token, key, into);
    if (token.kind === 'external') return isInternal(key) ? undefined : solver.add(into, this.#inside(token, key));
    if (token.isBlurred && token.kind !== 'closure') solver.add(into, SCALAR);
    if (token.kind === 'instance') {
      const { home } = token.of;
      return solver.subset(key === 'constructor' ? home : this.load(this.load(home, 'prototype'), key), into);
    }
    if (token.kind === 'literal' && token.node.kind === 'array')
      return this.#fillItems(token.node.items, token.activation, key, into);
    this.#fillEntries(entriesOf(token), token.activation, key, into);
  }

  /** What lies deep inside a package's result is data, and no function that anyone knows by name. */
  #inside(owner: External, key: Key): Token {
    const { module, name, language } = owner;
    if (module === 'process' && name === 'env') return SCALAR;
    const isDeep = /\)\.[^)]*\./.test(name) || name.split('.').length >= MAX_ACCESS_PATH - 1;
    return typeof key === 'string' && !isDeep ? this.external(language, language.memberOf(owner, key)) : FOREIGN;
  }

  #fillElements(token: Token, into: Variable): void {
    const { solver } = this;
    if (token.kind === 'external') return solver.add(into, FOREIGN);
    if (nativeOf(token) === 'list') return solver.subset(this.field(token, ANY), into);
    // Anything else stands for itself, as it does for `concat` and `flat`.
    if (token.kind !== 'literal' || nativeOf(token) !== 'map') return solver.add(into, token);
    const { node, activation } = token;
    solver.subset(this.pointsTo.of(array(node, [unknown(node), anyProperty(node)]), activation), into);
  }

  #fillItems(items: Expr[], activation: Activation, key: Key, into: Variable): void {
    if (key === 'length') return this.solver.add(into, SCALAR);
    if (key !== ANY && !isPosition(key)) return;
    let isPlaced = key !== ANY;
    for (const [position, item] of items.entries()) {
      isPlaced &&= item.kind !== 'spread';
      if (isPlaced && String(position) !== key) continue;
      this.solver.subset(this.pointsTo.of(item.kind === 'spread' ? index(item.value) : item, activation), into);
      if (isPlaced) return;
    }
  }

  /** A later entry hides an earlier one, and the spreads before it. */
  #fillEntries(entries: Entry[], activation: Activation, wanted: Key, into: Variable): void {
    const { solver, pointsTo } = this;
    for (let at = entries.length - 1, entry; (entry = entries[at]); at--) {
      const { key, value, owner } = entry;
      if (key === undefined) {
        // A class's field is its own, whatever a base class from a package may have.
        const holder = owner.into?.kind === 'entry' ? owner.into.owner : undefined;
        const isOwn = holder?.kind === 'class' && typeof wanted === 'string' && holder.fields.has(wanted);
        solver.subset(this.load(pointsTo.of(value, activation), wanted), into, isOwn ? isAllocation : undefined);
      } else if (typeof key === 'object') {
        this.eachKey(key, activation, (each) => {
          if (each === wanted || each === ANY || wanted === ANY) solver.subset(pointsTo.of(value, activation), into);
        });
      } else if (key === wanted || (wanted === ANY && !/^(?:[gs]et |prototype$)/.test(key))) {
        solver.subset(pointsTo.of(value, activation), into);
        if (key === wanted) return;
      }
    }
  }

  #fillModule({ file }: Module, key: Key, into: Variable): void {
    const { solver, pointsTo } = this;
    const { named, commonjs, packages } = pointsTo.modules.exportsOf(file);
    for (const binding of commonjs) {
      const whole = pointsTo.held(binding);
      solver.subset(this.load(whole, key), into);
      if (key === 'default') solver.subset(whole, into);
    }
    if (key === ANY) for (const binding of named.values()) solver.subset(pointsTo.held(binding), into);
    else for (const node of packages) solver.subset(this.load(pointsTo.of(node, pointsTo.top(node.file)), key), into);
  }
}
