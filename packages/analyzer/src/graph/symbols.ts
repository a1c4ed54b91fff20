// What the config's globs and "glob#name" entries stand for.
import path from 'node:path';
import picomatch from 'picomatch';
import type { Binding, Call, Fn, SourceFile } from '../ir/nodes.js';
import { cached } from '../maps.js';
import { lineage } from './classes.js';
import type { Evaluation } from '../values/context.js';
import { memberOf, toPosix } from '../values/members.js';
import { isOpaque, type Value } from '../values/values.js';

export interface ConfiguredSymbol {
  spec: string;
  bindings: Binding[];
  functions: Fn[];
  /** The method's name, when no other class has one like it. */
  uniqueMethod: string | undefined;
}

/** Matches absolute file names against globs that are relative to `root`. A folder covers what is under it. */
export function fileMatcher(root: string, globs: string[]): (file: string) => boolean {
  const patterns = (negated: boolean): string[] =>
    globs
      .filter((glob) => glob.startsWith('!') === negated)
      .map((glob) => glob.replace(/^!?(?:\.?\/)?|\/$/g, ''))
      .flatMap((glob) => (/\.[^/]*$/.test(glob) ? glob : [glob, `${glob}/**`]));
  const matches = picomatch(patterns(false), { dot: true, ignore: patterns(true) });
  const known = new Map<string, boolean>();
  return (file) => cached(known, file, () => matches(toPosix(path.relative(root, file))));
}

export function splitSpec(spec: string): [glob: string, name: string | undefined] {
  // A private method's own name starts with "#".
  const at = spec.indexOf('#', 1);
  return at === -1 ? [spec, undefined] : [spec.slice(0, at), spec.slice(at + 1)];
}

export function filesMatching({ codebase, policy }: Evaluation, glob: string): SourceFile[] {
  const exact = codebase.files.get(path.resolve(policy.root, glob));
  if (exact) return [exact];
  const matches = fileMatcher(policy.root, [glob]);
  return [...codebase.files.values()].filter(({ name }) => matches(name));
}

export function findSymbol(ev: Evaluation, spec: string): ConfiguredSymbol {
  const [glob, dotted = ''] = splitSpec(spec);
  const [name = '', member] = dotted.split('.');
  const symbol: ConfiguredSymbol = { spec, bindings: [], functions: [], uniqueMethod: undefined };
  for (const file of filesMatching(ev, glob)) {
    const binding = file.topLevel.get(name) ?? ev.exports.find(file, name);
    const values = binding ? ev.held(binding, ev.base) : memberOf(ev, { kind: 'module', file, frame: ev.base }, name);
    if (member === undefined) {
      if (binding) symbol.bindings.push(binding);
      const nested = binding ? [] : file.functions.filter((fn) => fn.name === name);
      symbol.functions.push(...values.flatMap(functionsOf), ...nested);
      continue;
    }
    const classes = [
      ...values.flatMap((value) => (value.kind === 'class' ? value.node : [])),
      ...file.classes.filter((node) => node.name === name),
    ];
    for (const node of new Set(classes)) {
      const found = lineage(ev, node)
        .flatMap(({ members, statics }) => members.get(member) ?? statics.get(member) ?? [])
        .slice(0, 1);
      symbol.bindings.push(...found);
      symbol.functions.push(...found.flatMap((field) => ev.held(field, ev.base)).flatMap(functionsOf));
    }
    const properties = values
      .filter((value) => value.kind === 'object')
      .flatMap((value) => memberOf(ev, value, member));
    symbol.functions.push(...properties.flatMap(functionsOf));
  }
  if (member !== undefined && symbol.bindings.length > 0 && isOnlyIn(ev, member, symbol.bindings))
    symbol.uniqueMethod = member;
  return symbol;
}

function functionsOf(value: Value): Fn[] {
  if (value.kind === 'class') return [value.node.construct];
  return value.kind === 'function' ? [value.fn] : [];
}

function isOnlyIn({ codebase }: Evaluation, method: string, bindings: Binding[]): boolean {
  return [...codebase.files.values()].every(({ classes }) =>
    classes.every(({ members, statics }) => {
      const binding = members.get(method) ?? statics.get(method);
      return !binding || bindings.includes(binding);
    }),
  );
}

/** Whether a call with this callee is a call of the symbol. */
export function callsSymbol(symbol: ConfiguredSymbol, call: Call, callee: Value): boolean {
  if (!isOpaque(callee)) return functionsOf(callee).some((fn) => symbol.functions.includes(fn));
  const isUntraced = callee.kind !== 'external' || callee.made !== undefined;
  if (call.callee.kind === 'member') return isUntraced && call.callee.name === symbol.uniqueMethod;
  return call.callee.kind === 'ref' && symbol.bindings.includes(call.callee.binding);
}
