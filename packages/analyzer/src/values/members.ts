// Reading a property or an element out of a value.
import path from 'node:path';
import { entriesOf, isReplaced, nativeOf, type Allocation, type Token } from '../graph/tokens.js';
import { literal } from '../ir/implied.js';
import type { Expr, Store } from '../ir/nodes.js';
import { MAX_ACCESS_PATH, MAX_SPREADS, MAX_VALUES } from '../limits.js';
import { addNew, gather } from '../maps.js';
import { Uses, type Evaluator } from './evaluator.js';
import type { Frame } from './frames.js';
import { knownIn } from './operators.js';
import { itemAt, slotsOf, valuesOf } from './slots.js';
import { isHole } from './texts.js';
import { ABSENT, constant, distinct, GAVE_UP, isNullish, isOpaque, isText, UNKNOWN } from './values.js';
import type { External, List, Module, Open, Part, Value } from './values.js';

/** The values that one look-up has opened. A variable may be spread into itself. */
type Opened = Set<unknown>;

export const toPosix = (file: string): string => file.replaceAll('\\', '/');

/** The value of a token, made in or seen from a frame. */
function valueOfToken(ev: Evaluator, token: Token, frame: Frame): Value[] {
  switch (token.kind) {
    case 'literal':
      return ev.evaluate(token.node, ev.frames.of(token.activation, frame));
    case 'closure':
      return [{ kind: 'function', fn: token.fn, token, frame }];
    case 'instance':
      return [{ kind: 'instance', token, frame }];
    case 'module':
      return [{ kind: 'module', file: token.file }];
    case 'external':
      return [{ kind: 'external', module: token.module, name: token.name }];
    default:
      return [UNKNOWN];
  }
}

export const valuesOfTokens = (ev: Evaluator, tokens: readonly Token[], frame: Frame): Value[] =>
  gather(tokens, (token) => (isReplaced(token) ? [] : valueOfToken(ev, token, frame)));

/** What is stored on a token, in the order of the source. */
export function storedOn(ev: Evaluator, token: Token, frame: Frame, name?: string): Part[] {
  const own = isReplaced(token) && 'twin' in token ? token.twin : token;
  const parts: (Part & { store: Store })[] = [];
  if (!own?.properties) return parts;
  for (const { store, activation } of own.properties) {
    if (!activation.isLive || (name !== undefined && typeof store.key === 'string' && store.key !== name)) continue;
    const home = ev.frames.of(activation, frame);
    if (parts.some((part) => part.store === store && part.frame === home) || ev.isRuledOut(store.path, home)) continue;
    if (parts.push({ key: store.key, expr: store.value, frame: home, isStored: true, store }) > MAX_VALUES) break;
  }
  return parts.sort(({ store: a }, { store: b }) =>
    a.file === b.file ? a.start - b.start : a.file.name < b.file.name ? -1 : 1,
  );
}

export function partsOf(ev: Evaluator, token: Allocation, frame: Frame, name?: string): Part[] {
  const home = ev.frames.of(token.activation, frame);
  const written = entriesOf(token).map(({ key, value }) => ({
    key: typeof key === 'string' && key.startsWith('get ') ? key.slice(4) : key,
    expr: value,
    frame: home,
    isStored: false,
  }));
  return token.properties ? [...written, ...storedOn(ev, token, frame, name)] : written;
}

export function memberOf(ev: Evaluator, value: Value, name: string, origin?: Expr, opened?: Opened): Value[] {
  switch (value.kind) {
    case 'object': {
      if (opened && !addNew(opened, value)) return [ABSENT];
      if (opened && opened.size > MAX_SPREADS) return [GAVE_UP];
      return lookUp(ev, value.parts, value.base, name, opened ?? new Set([value]));
    }
    case 'function':
    case 'instance': {
      if (opened && !addNew(opened, value.token)) return [ABSENT];
      const own = lookUp(
        ev,
        partsOf(ev, value.token, value.frame, name),
        undefined,
        name,
        opened ?? new Set([value.token]),
      );
      if (own.some((each) => each !== ABSENT)) return own.filter((each) => each !== ABSENT);
      const { solver, pointsTo } = ev.graph;
      const inherited = solver.tokensOf(pointsTo.heap.load(value.token.home, name));
      return inherited.length > 0 ? valuesOfTokens(ev, inherited, value.frame) : [UNKNOWN];
    }
    case 'module':
      return moduleMember(ev, value, name, origin, opened);
    case 'external':
      return externalMember(ev, value, name, origin);
    case 'open':
      return [inside(value, name)];
    case 'label':
      return [];
    case 'list':
      return /^\d+$/.test(name) ? elementsOf(ev, value, [constant(Number(name))]) : [UNKNOWN];
    case 'constant':
      // A URL is kept as its path, and a member of a Python enum as its value.
      if (name === 'href' || name === 'pathname' || name === 'value') return [value];
      if (name === 'parent' && isText(value)) return folderOf(ev, value.value, origin);
      return isNullish(value) ? [ABSENT] : [UNKNOWN];
    default:
      return [value === GAVE_UP ? value : UNKNOWN];
  }
}

/** A path object is kept as its text too. */
function folderOf(ev: Evaluator, file: string, origin: Expr | undefined): Value[] {
  const [hole] = isHole(file) ? ev.texts.holesIn(file) : [];
  return hole ? membersOf(ev, hole.values, 'parent') : [constant(path.posix.join(file, '..'), origin)];
}

export function membersOf(ev: Evaluator, values: Value[], ...names: string[]): Value[] {
  return names.reduce((owners, name) => gather(owners, (owner) => memberOf(ev, owner, name)), values);
}

const inside = (open: Open, step: string): Value =>
  open.path.length < MAX_ACCESS_PATH ? { ...open, path: [...open.path, step] } : GAVE_UP;

export function externalMember(ev: Evaluator, owner: External, key: string, origin: Expr | undefined): Value[] {
  const language = origin?.file.language ?? ev.graph.pointsTo.anyTop().fn.file.language;
  const { module, name } = language.memberOf(owner, key);
  if (key === 'sep' && module.startsWith('path')) return [constant('/', origin)];
  if (module === 'process' && name === `env.${ev.policy.config.depth.env}`) {
    const level = ev.inheritedLevel();
    if (level) return level;
  }
  const given = module === 'process' && name.startsWith('env.') ? ev.given(name) : undefined;
  if (given) return given;
  if (origin && module === '') {
    if (/^(?:__dirname|import\.meta\.dir(?:name)?)$/.test(name))
      return [constant(toPosix(path.dirname(origin.file.name)), origin)];
    if (/^(?:__filename|import\.meta\.(?:url|filename))$/.test(name))
      return [constant(toPosix(origin.file.name), origin)];
    const global =
      owner.name === '' && !language.isBuiltin({ module, name })
        ? ev.graph.pointsTo.heap.external(language, owner)
        : undefined;
    const stored = global ? storedOn(ev, global, ev.frames.closed(ev.graph.top(origin.file)), key) : [];
    const values = gather(stored, (part) => (part.key === key ? valuesOf(ev, part) : []));
    if (values.length > 0) return values;
  }
  const steps = name.split('.');
  if (steps.length > MAX_ACCESS_PATH) steps.splice(1, steps.length - 3);
  return [{ ...owner, module, name: steps.join('.'), origin }];
}

/** The names that a key may stand for, or undefined when it could be any. */
export const namesOf = (values: Value[]): string[] | undefined => knownIn(values)?.map(String);

/** A key that is left out of a rest pattern is set to undefined. */
export const isRemoval = ({ key, expr, isStored }: Part): boolean =>
  !isStored && typeof key === 'string' && expr.kind === 'literal' && expr.value === undefined;

function lookUp(ev: Evaluator, parts: Part[], base: Value | undefined, name: string, opened: Opened): Value[] {
  const within = (source: Value): Value[] => memberOf(ev, source, name, undefined, opened);
  const found: Value[] = [];
  for (let at = parts.length - 1, part; (part = parts[at]); at--) {
    const { key, expr, frame, isStored } = part;
    if (key === name) {
      if (isRemoval(part)) return [...found, ABSENT];
      // What a getter gives is added where the property is read.
      if (expr.kind !== 'function' || !expr.accessor) for (const value of valuesOf(ev, part)) found.push(value);
      if (!isStored) return found;
    } else if (key === undefined) {
      const sources = valuesOf(ev, part).filter((source) => source !== base);
      const values = gather(sources, (source) => (source.kind === 'constant' ? ABSENT : within(source)));
      for (const value of distinct(values)) if (value !== ABSENT) found.push(value);
      if (!isStored && values.length > 0 && !values.some((each) => each === ABSENT || isOpaque(each))) return found;
    } else if (typeof key !== 'string' && (namesOf(ev.evaluate(key, frame))?.includes(name) ?? isStored)) {
      for (const value of valuesOf(ev, part)) found.push(value);
    }
  }
  return [...found, ...(base ? within(base) : [ABSENT])];
}

function moduleMember(
  ev: Evaluator,
  { file }: Module,
  name: string,
  origin?: Expr,
  opened: Opened = new Set(),
): Value[] {
  const { modules } = ev.graph.pointsTo;
  const binding = modules.find(file, name);
  if (binding) return ev.held(binding);
  if (!addNew(opened, file)) return [];
  const { commonjs, packages } = modules.exportsOf(file);
  const wholes = gather(commonjs, (exported) => ev.held(exported));
  const found = gather(wholes, (whole) =>
    whole.kind === 'function' && name === 'default' ? [] : memberOf(ev, whole, name, origin, opened),
  ).filter((value) => value !== ABSENT);
  if (name === 'default' && wholes.length > 0) return [...found.filter((value) => !isOpaque(value)), ...wholes];
  if (found.length > 0) return found;
  const starred = gather(packages, (node) =>
    membersOf(ev, ev.evaluate(node, ev.frames.closed(ev.graph.top(node.file))), name),
  );
  return starred.length > 0 ? starred : [UNKNOWN];
}

/** What `value[key]` may be. With no keys it is any element or property. */
export function elementsOf(
  ev: Evaluator,
  value: Value,
  keys?: Value[],
  origin?: Expr,
  opened: Opened = new Set(),
): Value[] {
  if (!addNew(opened, value)) return [];
  if (opened.size > MAX_VALUES) return [GAVE_UP];
  if (value.kind === 'list') return listElements(ev, value, keys, opened);
  const names = keys && namesOf(keys);
  if (names && value.kind === 'object' && value.parts.length > names.length) ev.use(Uses.choice);
  if (names) return gather(names, (name) => memberOf(ev, value, name, origin));
  const all = (inner: Value): Value[] => elementsOf(ev, inner, undefined, origin, opened);
  // A key that a caller decides is worth asking the callers about.
  const openKeys = gather(keys ?? [], (key) => (key.kind === 'open' ? inside(key, '[]') : []));
  switch (value.kind) {
    case 'object': {
      const removed = gather(value.parts, (part) => (isRemoval(part) ? (part.key as string) : []));
      if (removed.length > 0) ev.use(Uses.choice);
      const kept = (parts: Part[]): Part[] => parts.filter(({ key }) => !removed.includes(key as string));
      const rest = (inner: Value): Value[] =>
        all(inner.kind === 'object' && removed.length > 0 ? { ...inner, parts: kept(inner.parts) } : inner);
      const own = gather(value.parts, (part) =>
        part.key === undefined ? gather(valuesOf(ev, part), rest) : valuesOf(ev, part),
      );
      return [...own, ...(value.base ? rest(value.base) : []), ...openKeys];
    }
    case 'module': {
      const { named, commonjs } = ev.graph.pointsTo.modules.exportsOf(value.file);
      const wholes = gather(commonjs, (binding) => ev.held(binding));
      return [...gather([...named.values()], (binding) => ev.held(binding)), ...gather(wholes, all)];
    }
    case 'open':
      return [inside(value, '[]')];
    case 'label':
      return [];
    default:
      return isNullish(value) ? [] : [value === GAVE_UP ? value : UNKNOWN, ...openKeys];
  }
}

/** What a loop takes from a value. Anything but a collection stands for itself, as it does for `concat`. */
export function iterate(ev: Evaluator, value: Value): Value[] {
  if (value.kind === 'object' && value.token?.kind === 'literal' && nativeOf(value.token) === 'map') {
    return value.parts.map(({ key, expr, frame }) => ({
      kind: 'list',
      items: slotsOf([typeof key === 'object' ? key : literal(expr, key), expr], frame),
    }));
  }
  if (value.kind === 'object' || value.kind === 'instance') return [value, UNKNOWN];
  return value.kind === 'function' || (value.kind === 'constant' && !isNullish(value))
    ? [value]
    : elementsOf(ev, value);
}

function listElements(
  ev: Evaluator,
  { items, isChanged, token }: List,
  keys: Value[] | undefined,
  opened: Opened,
): Value[] {
  const [key] = keys ?? [];
  if (keys?.length === 1 && key?.kind === 'constant' && typeof key.value === 'number' && !isChanged) {
    const isPlain = items.every(({ expr }) => expr.kind !== 'spread');
    const item = isPlain ? itemAt(ev, items, key.value) : undefined;
    if (item) return valuesOf(ev, item);
    // A rest parameter has no token, and holds just what was passed.
    if (isPlain && !token && key.value >= 0) return [ABSENT];
  }
  const all = (inner: Value): Value[] =>
    inner.kind === 'list'
      ? elementsOf(ev, inner, undefined, undefined, opened)
      : inner.kind === 'object' && !inner.token?.properties
        ? [inner]
        : iterate(ev, inner);
  const values = gather(items, (item) =>
    item.expr.kind === 'spread' ? gather(valuesOf(ev, item), all) : valuesOf(ev, item),
  );
  return keys ? [...values, ABSENT] : values;
}
