// Reading a property or an element out of a value.
import path from 'node:path';
import type { Expr, SourceFile } from '../ir/nodes.js';
import { canonicalSpecifier } from '../models/spawners.js';
import { addNew, gather } from '../maps.js';
import { instanceMember, staticMember } from '../graph/classes.js';
import { valuesOf, type Evaluation } from './context.js';
import { itemAt } from './lists.js';
import { hasHole } from './texts.js';
import { ABSENT, constant, distinct, GAVE_UP, isNullish, isOpaque, UNKNOWN } from './values.js';
import type { External, List, Module, ObjectValue, Open, Value } from './values.js';

const MAX_OPEN_PATH = 6;
const MAX_EXTERNAL_NAME = 200;
const MAX_SPREADS = 300;

/** The values that one look-up has opened. A variable may be spread into itself. */
type Opened = Set<Value | SourceFile>;

/** Globals that are also modules. */
const GLOBAL_MODULES: Partial<Record<string, string>> = { process: 'process', Bun: 'bun' };
const GLOBAL_OBJECT = /^(?:globalThis|global|window|self)$/;

export const toPosix = (file: string): string => file.replaceAll('\\', '/');

export function memberOf(ev: Evaluation, value: Value, name: string, origin?: Expr, opened?: Opened): Value[] {
  switch (value.kind) {
    case 'object':
      return bindTo(ev, value, objectMember(ev, value, name, opened));
    case 'instance':
      return orUnknown(bindTo(ev, value, instanceMember(ev, value, name)), name);
    case 'class':
      return orUnknown(bindTo(ev, value, staticMember(ev, value, name)), name);
    case 'module':
      return moduleMember(ev, value, name, origin, opened);
    case 'external':
      return [externalMember(value, name, origin)];
    case 'open':
      return [inside(value, name)];
    case 'label':
      return [];
    case 'list':
      return /^\d+$/.test(name) ? elementsOf(ev, value, [constant(Number(name))]) : [{ kind: 'unknown', name }];
    case 'constant':
      // A URL is kept as its path.
      if (name === 'href' || name === 'pathname') return [value];
      return isNullish(value) ? [ABSENT] : [UNKNOWN];
    default:
      return [value === GAVE_UP ? value : { kind: 'unknown', name }];
  }
}

export function membersOf(ev: Evaluation, values: Value[], ...names: string[]): Value[] {
  return names.reduce((owners, name) => gather(owners, (owner) => memberOf(ev, owner, name)), values);
}

export function inside(open: Open, step: string): Open {
  return open.path.length < MAX_OPEN_PATH ? { ...open, path: [...open.path, step] } : open;
}

export function globalValue(name: string, origin: Expr): Value {
  if (name === '__dirname') return constant(toPosix(path.dirname(origin.file.name)), origin);
  if (name === '__filename') return constant(toPosix(origin.file.name), origin);
  const module = GLOBAL_MODULES[name];
  return module ? { kind: 'external', module, name: '', origin } : { kind: 'external', module: '', name, origin };
}

export function packageValue(specifier: string): External {
  return { kind: 'external', module: canonicalSpecifier(specifier), name: '' };
}

function externalMember(value: External, name: string, origin: Expr | undefined): Value {
  if (value.name === '' && name === 'default') return value;
  if (name === 'sep' && value.module.startsWith('path')) return constant('/', origin);
  if (origin && value.module === '') {
    if (GLOBAL_OBJECT.test(value.name)) return globalValue(name, origin);
    if (value.name === 'import.meta' && /^dir(?:name)?$/.test(name)) return globalValue('__dirname', origin);
    if (value.name === 'import.meta' && /^(?:url|filename)$/.test(name)) return globalValue('__filename', origin);
  }
  const isEnvironment = name === 'env' && ['bun', 'Deno', 'import.meta'].includes(value.module + value.name);
  if (isEnvironment) return { kind: 'external', module: 'process', name, origin };
  // Of a long chain of builder calls, the first and the last say what it is.
  const owner = value.name.length > MAX_EXTERNAL_NAME ? value.name.replace(/\..*\./, '.') : value.name;
  return { ...value, name: owner ? `${owner}.${name}` : name, origin };
}

/** Runs getters, and gives methods their `this`. */
export function bindTo(ev: Evaluation, self: Value, values: Value[]): Value[] {
  if (!values.some(({ kind }) => kind === 'function')) return values;
  return gather(values, (value) => {
    if (value.kind !== 'function') return value;
    const method = value.fn.owner && !value.self ? { ...value, self } : value;
    return value.fn.isGetter ? ev.invoke(method, [], value.frame) : method;
  });
}

const orUnknown = (values: Value[], name: string): Value[] =>
  values.length > 0 ? values : [{ kind: 'unknown', name }];

/** The names that a key may stand for, or undefined when it could be any. */
export function namesOf(values: Value[]): string[] | undefined {
  const names = gather(values, (value) => (value.kind === 'constant' ? String(value.value) : []));
  return names.length === values.length && !names.some((name) => hasHole(name)) ? names : undefined;
}

function objectMember(ev: Evaluation, object: ObjectValue, name: string, opened: Opened | undefined): Value[] {
  if (opened && !addNew(opened, object)) return [ABSENT];
  if (opened && opened.size > MAX_SPREADS) return [GAVE_UP];
  const { entries, frame, base } = object;
  const within = (source: Value): Value[] => memberOf(ev, source, name, undefined, (opened ??= new Set([object])));
  const found: Value[] = [];
  for (let index = entries.length - 1, entry; (entry = entries[index]); index--) {
    const { key, value, owner } = entry;
    if (key === name) {
      found.push(...ev.evaluate(value, frame));
      if (owner.kind === 'object' && entry.start < owner.end && entry.start >= owner.start) return found;
    } else if (key === undefined) {
      const sources = ev.evaluate(value, frame).filter((source) => source !== base);
      const values = gather(sources, (source) => (source.kind === 'constant' ? ABSENT : within(source)));
      found.push(...distinct(values).filter((each) => each !== ABSENT));
      if (values.length > 0 && !values.some((each) => each === ABSENT || isOpaque(each))) return found;
    } else if (
      typeof key !== 'string' &&
      (namesOf(ev.evaluate(key, frame))?.includes(name) ?? owner.kind === 'binding')
    ) {
      found.push(...ev.evaluate(value, frame));
    }
  }
  return [...found, ...(base ? within(base) : [ABSENT])];
}

function moduleMember(
  ev: Evaluation,
  { file, frame }: Module,
  name: string,
  origin: Expr | undefined,
  opened: Opened = new Set(),
): Value[] {
  const binding = ev.exports.find(file, name);
  if (binding) return ev.held(binding, frame);
  if (!addNew(opened, file)) return [];
  const { commonjs, packages } = ev.exports.of(file);
  const wholes = gather(commonjs, (exported) => ev.held(exported, frame));
  const found = gather(wholes, (whole) => memberOf(ev, whole, name, origin, opened)).filter(
    (value) => value !== ABSENT,
  );
  if (name === 'default') return orUnknown([...found.filter((value) => !isOpaque(value)), ...wholes], name);
  if (found.length > 0) return found;
  return orUnknown(
    packages.map(({ specifier }) => externalMember(packageValue(specifier), name, origin)),
    name,
  );
}

/** What `value[key]` may be. With no keys it is any element or property. */
export function elementsOf(
  ev: Evaluation,
  value: Value,
  keys?: Value[],
  origin?: Expr,
  opened: Opened = new Set(),
): Value[] {
  if (!addNew(opened, value)) return [];
  if (opened.size > MAX_SPREADS) return [GAVE_UP];
  if (value.kind === 'list') return listElements(ev, value, keys, opened);
  const names = keys && namesOf(keys);
  if (names) return gather(names, (name) => memberOf(ev, value, name, origin));
  const all = (inner: Value): Value[] => elementsOf(ev, inner, undefined, origin, opened);
  // A key that a caller decides is worth asking the callers about.
  const openKeys = keys?.filter((key) => key.kind === 'open').map((key) => inside(key, '[]')) ?? [];
  switch (value.kind) {
    case 'object': {
      // A key that is deleted, or left out of a rest pattern, is set to undefined.
      const removed = value.entries.flatMap(({ key, value: item }) =>
        typeof key === 'string' && item.kind === 'literal' && item.value === undefined ? key : [],
      );
      const rest = (inner: Value): Value[] =>
        all(
          inner.kind === 'object' && removed.length > 0
            ? { ...inner, entries: inner.entries.filter(({ key }) => !removed.includes(key as string)) }
            : inner,
        );
      const own = gather(value.entries, ({ key, value: item }) => {
        const values = ev.evaluate(item, value.frame);
        return key === undefined ? gather(values, rest) : values;
      });
      return [...own, ...(value.base ? rest(value.base) : []), ...openKeys];
    }
    case 'module': {
      const { named, commonjs } = ev.exports.of(value.file);
      const wholes = gather(commonjs, (binding) => ev.held(binding, value.frame));
      return [...gather([...named.values()], (binding) => ev.held(binding, value.frame)), ...gather(wholes, all)];
    }
    case 'open':
      return [inside(value, '[]')];
    case 'label':
      return [];
    default:
      return isNullish(value) ? [] : [value === GAVE_UP ? value : UNKNOWN, ...openKeys];
  }
}

function listElements(ev: Evaluation, { items, base }: List, keys: Value[] | undefined, opened: Opened): Value[] {
  const [key] = keys ?? [];
  if (keys?.length === 1 && key?.kind === 'constant' && typeof key.value === 'number' && !base) {
    const item = itemAt(ev, items, key.value);
    if (item) return valuesOf(ev, item);
  }
  const all = (inner: Value): Value[] => elementsOf(ev, inner, undefined, undefined, opened);
  const own = gather(items, (item) =>
    item.expr.kind === 'spread' ? gather(valuesOf(ev, item), all) : valuesOf(ev, item),
  );
  return base ? [...own, ...all(base)] : own;
}
