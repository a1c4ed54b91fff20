import path from 'node:path';
import type { Expr, Import, Resolution, Span } from '../../ir/nodes.js';
import type { Builder } from './builder.js';
import type { Node } from './parse.js';
import { specifierOf } from './platform.js';

export function buildImport(b: Builder, node: Node): void {
  for (const item of node.children) {
    const dotted = b.source(item.kind === 'aliased_import' ? item.child(0) : item);
    const { first, last } = importModule(b, node, dotted);
    if (item.kind === 'aliased_import') b.assign(b.declare(b.source(item.child(1))), last(), node.end);
    // `import os.path` after `import os` gives the name nothing new.
    else if (!isImported(b, dotted)) b.assign(b.declare(dotted.replace(/\..*/, '')), first(), node.end);
  }
}

function isImported(b: Builder, dotted: string): boolean {
  return b.scope.names.get(dotted.replace(/\..*/, ''))?.assignments[0]?.value.kind === 'import';
}

export function buildFromImport(b: Builder, node: Node): void {
  const dotted = b.source(node.child(0));
  const { module, last } = importModule(b, node, dotted);
  const file = module === undefined ? undefined : b.modules.fileOf(module);
  for (const item of node.children.slice(1)) {
    if (item.kind === 'wildcard_import') {
      const whole = last();
      if (whole.kind === 'import') b.file.stars.push(whole);
      continue;
    }
    const [original = '', alias = original] = (item.kind === 'aliased_import' ? item.children : [item]).map((part) =>
      b.source(part),
    );
    const inner = module === undefined ? '' : path.join(module, original);
    const isModule = b.modules.has(inner);
    if (isModule) run(b, node, inner, `${dotted.replace(/(?<!\.)$/, '.')}${original}`);
    // A package's `__init__.py` may give the name of one of its modules to something else.
    const value =
      isModule && (file === undefined || file === b.file.name)
        ? moduleValue(b, item, inner)
        : b.member(item, last(), original);
    b.assign(b.declare(alias), value, node.end);
  }
}

interface Imported {
  /** Undefined when it is not the project's. */
  module: string | undefined;
  /** The values of the first and of the last module in the dotted name. */
  first: () => Expr;
  last: () => Expr;
}

/** Runs a module, and the packages around it. */
function importModule(b: Builder, at: Span, dotted: string): Imported {
  const names = dotted.split('.').filter(Boolean);
  const [head = '', ...rest] = names;
  const folder = b.modules.locate(b.file.name, dotted);
  if (typeof folder !== 'string') {
    if (folder.kind === 'unresolved') importAs(b, at, dotted, folder, true);
    const first = (): Expr => importAs(b, at, specifierOf(head), { kind: 'package' }, false);
    return { module: undefined, first, last: () => rest.reduce((owner, name) => b.member(at, owner, name), first()) };
  }
  const modules = names.map((_, count) => path.join(folder, ...names.slice(0, count + 1)));
  const module = modules.at(-1) ?? folder;
  for (const each of modules) run(b, at, each, each === module ? dotted : path.basename(each));
  return { module, first: () => moduleValue(b, at, path.join(folder, head)), last: () => moduleValue(b, at, module) };
}

function run(b: Builder, at: Span, module: string, dotted: string): void {
  const file = b.modules.fileOf(module);
  if (file !== undefined && file !== b.file.name) importAs(b, at, dotted, { kind: 'file', file }, true);
}

function moduleValue(b: Builder, at: Span, module: string): Expr {
  const file = b.modules.fileOf(module);
  if (file !== undefined) return importAs(b, at, path.basename(module), { kind: 'file', file }, false);
  const folder = b.object(at);
  for (const name of b.modules.namesIn(module)) b.addEntry(folder, name, moduleValue(b, at, path.join(module, name)));
  return folder;
}

function importAs(b: Builder, at: Span, specifier: string, resolution: Resolution, runs: boolean): Import {
  return Object.assign(b.import(at, specifier, runs), { resolution });
}

/** `import_module(name)`. A computed name in a known package may be any of that package's modules. */
export function importByName(b: Builder, at: Span, name: Expr): Expr {
  if (name.kind === 'literal') return importModule(b, at, String(name.value)).last();
  const [prefix] = name.kind === 'template' ? name.parts : name.kind === 'operation' ? name.operands : [];
  const dotted = prefix?.kind === 'literal' ? String(prefix.value) : '';
  const { module } = dotted.endsWith('.') ? importModule(b, at, dotted.replace(/(?<=\w)\.$/, '')) : {};
  if (module === undefined) return b.call(at, b.global(at, 'import'), [b.unknown(at)]);
  const modules = b.modules.namesIn(module).map((each) => importModule(b, at, dotted + each).last());
  return b.operation(at, 'either', modules);
}

/** Every name of a module is an export, and so is each module of a package. */
export function buildExports(b: Builder): void {
  const folder = path.dirname(b.file.name);
  for (const name of path.basename(b.file.name) === '__init__.py' ? b.modules.namesIn(folder) : [])
    b.export(name, moduleValue(b, { start: 0, end: 0 }, path.join(folder, name)));
  for (const [name, binding] of b.file.topLevel) b.export(name, binding);
}
