// What the config's globs and "glob#name" entries stand for.
import path from 'node:path';
import { lazy } from '@subagent-doctrine/policy';
import picomatch from 'picomatch';
import type { Binding, Call, Expr, Fn, SourceFile } from '../ir/nodes.js';
import { nameOf, stemsFrom } from '../ir/queries.js';
import { cached, gather } from '../maps.js';
import type { CallGraph } from './call-graph.js';
import type { Codebase } from './codebase.js';
import { isCurrent, type External, type Invocation, type Token } from './tokens.js';

export interface ConfiguredSymbol {
  spec: string;
  bindings: Binding[];
  functions: Fn[];
  /** What a class's field is given. */
  values: Expr[];
  /** For `Class.method`, the name by which it is known on a receiver that cannot be traced. */
  method: string | undefined;
  /** Whether a package is handed the class or one of its objects, as a container is. */
  isHandedTo: (module: string) => boolean;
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
  return (file) => cached(known, file, () => matches(path.relative(root, file).replaceAll(path.sep, '/')));
}

export function splitSpec(spec: string): [glob: string, name: string | undefined] {
  // A private method's own name starts with "#".
  const at = spec.indexOf('#', 1);
  return at === -1 ? [spec, undefined] : [spec.slice(0, at), spec.slice(at + 1)];
}

export function filesMatching(codebase: Codebase, root: string, glob: string): SourceFile[] {
  const exact = codebase.files.get(path.resolve(root, glob));
  if (exact) return [exact];
  const matches = fileMatcher(root, [glob]);
  return codebase.sorted().filter(({ name }) => matches(name));
}

const functionsAmong = (tokens: readonly Token[]): Fn[] => [
  ...new Set(gather(tokens, (token) => (token.kind === 'closure' ? token.fn : []))),
];

export function findSymbol(graph: CallGraph, root: string, spec: string): ConfiguredSymbol {
  const { solver, pointsTo, types } = graph;
  const [glob, dotted = ''] = splitSpec(spec);
  const [name = '', member] = dotted.split('.');
  const handings = lazy(() => callsHanded(graph, name));
  const isHandedTo = (module: string): boolean =>
    handings().some((call) =>
      graph.activationsOf(call.fn).some((each) => each.invocations.get(call)?.externals.some(isOf(module))),
    );
  const symbol: ConfiguredSymbol = { spec, bindings: [], functions: [], values: [], method: undefined, isHandedTo };
  for (const file of filesMatching(graph.codebase, root, glob)) {
    const binding = file.topLevel.get(name) ?? pointsTo.modules.find(file, name);
    const variable = binding ? pointsTo.held(binding) : pointsTo.heap.load(pointsTo.module(file), name);
    if (member === undefined) {
      if (binding) symbol.bindings.push(binding);
      symbol.functions.push(
        ...functionsAmong(solver.tokensOf(variable)),
        ...(binding ? [] : file.functions.filter((fn) => fn.name === name)),
      );
      continue;
    }
    const holders = [variable, pointsTo.heap.load(variable, 'prototype')];
    symbol.functions.push(
      ...holders.flatMap((holder) => functionsAmong(solver.tokensOf(pointsTo.heap.load(holder, member)))),
    );
    const owners = functionsAmong(solver.tokensOf(variable)).flatMap(({ owner }) => owner ?? []);
    for (const node of [...owners, ...file.classes.filter((each) => each.name === name)].flatMap((each) =>
      types.lineage(each),
    )) {
      const given = [...node.entries, ...node.prototype.entries, ...node.construct.stores].filter(
        ({ key }) => key === member || key === `get ${member}`,
      );
      for (const { value } of given) {
        if (value.kind === 'function') symbol.functions.push(value);
        else symbol.values.push(value);
      }
      if (given.length > 0) symbol.method = member;
    }
  }
  return symbol;
}

const isOf = (module: string) => (each: External) => each.module === module;

/** The calls whose arguments hold the class of this name, or what it makes. A decorator is such a call. */
function callsHanded({ files }: CallGraph, name: string): Call[] {
  const isClass = (expr: Expr): boolean =>
    nameOf(expr) === name || (expr.kind === 'call' && stemsFrom(expr.callee, (each) => nameOf(each) === name));
  const holdsClass = (expr: Expr): boolean =>
    stemsFrom(expr, (each) => isClass(each) || (each.kind === 'array' && each.items.some(isClass)));
  return files
    .filter(({ text }) => text.includes(name))
    .flatMap(({ top, functions }) => [top, ...functions].flatMap(({ calls }) => calls))
    .filter(({ args }) => args.some(holdsClass));
}

/** Whether a call is a call of the symbol. */
export function callsSymbol(symbol: ConfiguredSymbol, invocation: Invocation): boolean {
  const { functions, bindings, method, isHandedTo } = symbol;
  const { call, externals, links } = invocation;
  if (links.some(({ args }) => args))
    return links.some(({ args, closure, edges }) => args && functions.includes(closure.fn) && edges.some(isCurrent));
  // A package's container may give back the project's object. A database's table or statement is no such object.
  const mayBeOwn = (each: External): boolean =>
    each.isResult && !each.language.isBuiltin(each) && isHandedTo(each.module);
  if (call.callee.kind === 'member')
    return call.callee.name === method && externals.every(mayBeOwn) && invocation.expansions.length === 0;
  return call.callee.kind === 'ref' && bindings.includes(call.callee.binding);
}
