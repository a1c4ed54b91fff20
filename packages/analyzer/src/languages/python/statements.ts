// Statements: which tests and calls lie on the way to each point, and which loops lie around it.
import type { Binding, Expr, Loop, Path } from '../../ir/nodes.js';
import { standardName, type Builder } from './builder.js';
import { buildClass, decoratorsOf, definitionIn } from './classes.js';
import { operate, operatorOf } from './expressions.js';
import { buildFunction, decorate } from './functions.js';
import { buildFromImport, buildImport } from './imports.js';
import type { Node } from './parse.js';
import { isBuiltinName } from './platform.js';
import { assignTo, forEach } from './targets.js';
import { typeOf } from './types.js';

const EXIT = /^(?:sys\.exit|os\._exit|exit|quit)$/;

export function buildStatement(b: Builder, node: Node): void {
  const values = (): Expr[] => node.children.map((child) => b.expression(child));
  switch (node.kind) {
    case 'expression_statement':
      for (const child of node.children) {
        const value = child.kind.endsWith('assignment') ? buildAssignment(b, child) : b.expression(child);
        if (value?.kind === 'call') b.at.path = value;
        if (value?.kind === 'call' && EXIT.test(standardName(value.callee))) b.at.isReachable = false;
      }
      return;
    case 'function_definition':
    case 'class_definition':
    case 'decorated_definition':
      return buildDefinition(b, node);
    case 'import_statement':
      return buildImport(b, node);
    case 'import_from_statement':
      return buildFromImport(b, node);
    case 'if_statement':
      return buildIf(b, node);
    case 'for_statement':
    case 'while_statement':
      return buildLoop(b, node);
    case 'try_statement':
      return buildTry(b, node);
    case 'with_statement':
      return buildWith(b, node);
    case 'match_statement':
      return buildMatch(b, node);
    case 'assert_statement':
      b.at.path = b.test(b.expression(node.child(0)), true);
      return;
    case 'return_statement':
      b.exit(values()[0]);
      break;
    case 'raise_statement':
      values();
      b.at.fn.throws = true;
      break;
    case 'continue_statement':
      if (b.at.loop) b.at.loop.repeats = true;
      break;
    case 'break_statement':
      break;
    case 'delete_statement':
      for (const target of node.child(0).kind === 'expression_list' ? node.child(0).children : node.children)
        if (target.kind === 'subscript') assignTo(b, target, b.literal(target, undefined), node.end);
      return;
    case 'global_statement':
    case 'nonlocal_statement':
      for (const name of node.children) share(b, b.source(name), node.kind === 'global_statement');
      return;
    default:
      return;
  }
  b.at.isReachable = false;
}

function share(b: Builder, name: string, isGlobal: boolean): void {
  const { topLevel, top } = b.file;
  if (isGlobal && !topLevel.has(name)) topLevel.set(name, b.binding(name, false, top));
  const binding = isGlobal ? topLevel.get(name) : b.lookup(name);
  if (binding) b.scope.names.set(name, binding);
}

/** Gives the value that is assigned. */
function buildAssignment(b: Builder, node: Node): Expr | undefined {
  const [target, right] = [node.child(0), node.child(-1)];
  const name = b.source(target.kind === 'attribute' ? target.child(1) : target);
  const type = node.child(1).kind === 'type' ? typeOf(b, node.child(1)) : undefined;
  if (type && target.kind === 'identifier') b.declare(name).type = type;
  if (type && target.kind === 'attribute') b.at.self?.home?.fields.set(name, type);
  if (right.kind === 'type') return undefined;

  let value: Expr;
  if (node.kind === 'augmented_assignment') {
    value = operate(b, node, operatorOf(node).slice(0, -1), [b.expression(target), b.expression(right)]);
  } else if (right.kind === 'assignment') {
    buildAssignment(b, right);
    value = b.expression(right.child(0));
    if (value.kind === 'ref') value.start = value.end = node.end;
  } else value = b.expression(right, /^\w+$/.test(name) ? name : '');
  assignTo(b, target, value, node.end);
  return value;
}

function buildDefinition(b: Builder, node: Node): void {
  const [definition, decorators] = [definitionIn(node), decoratorsOf(b, node)];
  const name = b.source(definition.child(0));
  // An overload only declares types.
  if (decorators.some((each) => standardName(each) === 'typing.overload')) return;
  if (definition.kind === 'function_definition') {
    const value = decorate(b, decorators, buildFunction(b, definition, name));
    return b.assign(b.declare(name), value, node.end);
  }
  const home = buildClass(b, definition, name, decorators);
  b.assign(b.declare(name), home, node.end);
  decorate(b, decorators, b.name({ start: node.end, end: node.end }, name));
}

function arm(b: Builder, block: Node, path: Path | undefined): Path | undefined | null {
  return b.branch(block.end, path, () => b.block(block));
}

function buildIf(b: Builder, node: Node): void {
  const before = b.at.path;
  const tails = [];
  const others = node.children.slice(2);
  for (const clause of [node, ...others.filter(({ kind }) => kind === 'elif_clause')]) {
    const test = b.expression(clause.child(0));
    tails.push(arm(b, clause.child(1), b.test(test, true)));
    b.at.path = b.test(test, false);
  }
  const last = others.find(({ kind }) => kind === 'else_clause');
  tails.push(last ? arm(b, last.child(0), b.at.path) : b.at.path);
  b.at.path = before;
  b.join(tails);
}

function buildLoop(b: Builder, node: Node): void {
  const [first, second] = [node.child(0), node.child(1)];
  if (node.kind === 'for_statement') {
    forEach(b, node, b.expression(second), (element) => {
      assignTo(b, first, element, second.end);
      b.block(node.child(2));
    });
  } else {
    b.branch(node.end, b.at.path, () => {
      const loop: Loop = { start: node.start, end: node.end, outer: b.at.loop };
      b.at.loop = loop;
      const tail = arm(b, second, b.test(b.expression(first), true));
      loop.repeats ||= tail !== null;
    });
  }
  if (node.child(-1).kind === 'else_clause') arm(b, node.child(-1).child(0), b.at.path);
}

function buildTry(b: Builder, node: Node): void {
  const clauses = (kind: string): Node[] => node.children.filter((child) => child.kind.startsWith(kind));
  const block = node.child(0);
  const tails = [arm(b, block, b.at.path)];
  for (const clause of clauses('except')) {
    const caught = clause.child(0);
    if (caught.kind === 'as_pattern') assignTo(b, caught.child(1), b.operation(caught, 'catch', []), caught.end);
    tails.push(arm(b, clause.child(-1), b.at.path));
  }
  for (const clause of clauses('else')) tails[0] = arm(b, clause.child(0), tails[0] ?? b.at.path);
  for (const clause of clauses('finally')) arm(b, clause.child(0), b.at.path);
  b.join(tails);
}

function buildWith(b: Builder, node: Node): void {
  for (const item of node.child(0).children) {
    let inner = item.child(0);
    if (inner.kind === 'parenthesized_expression') inner = inner.child(0);
    const [source = inner, target] = inner.kind === 'as_pattern' ? inner.children : [];
    let value = b.expression(source);
    if (value.kind === 'call') b.at.path = value;
    // The standard library's managers give themselves.
    if (value.kind !== 'call' || standardName(value.callee) === '') {
      const manager = b.hold(value);
      const prefix = b.source(node).startsWith('async') ? '__a' : '__';
      b.method(item, b.ref(source, manager), `${prefix}exit__`, []);
      value = b.method(item, b.ref(source, manager), `${prefix}enter__`, []);
    }
    if (target) assignTo(b, target, value, item.end);
  }
  b.block(node.child(1));
}

function buildMatch(b: Builder, node: Node): void {
  const subject = b.hold(b.expression(node.child(0)));
  let unmatched: Path | undefined | null = b.at.path;
  const tails = node.child(-1).children.map((clause) => {
    const pattern = clause.child(0);
    const guard = clause.children.find(({ kind }) => kind === 'if_clause');
    let test = patternTest(b, pattern, subject);
    for (const name of clause.children.slice(0, -1).flatMap((part) => (part === guard ? [] : capturesIn(b, part))))
      b.assign(b.declare(name), name === b.source(pattern) ? b.ref(pattern, subject) : b.unknown(pattern), pattern.end);
    if (guard) test = b.operation(clause, '&&', [test, b.expression(guard.child(0))]);
    const tail = arm(b, clause.child(-1), b.test(test, true, unmatched ?? undefined));
    unmatched = test.kind === 'literal' ? null : b.test(test, false, unmatched ?? undefined);
    return tail;
  });
  b.join([...tails, unmatched]);
}

function patternTest(b: Builder, pattern: Node, subject: Binding): Expr {
  if (/^[a-z_]\w*$/.test(b.source(pattern))) return b.literal(pattern, true);
  const options = pattern.child(0).kind === 'union_pattern' ? pattern.child(0).children : pattern.children;
  return options
    .map((option) => b.operation(option, '===', [b.ref(pattern, subject), b.expression(option)]))
    .reduce<Expr>((others, test) => b.operation(pattern, '||', [others, test]), b.literal(pattern, false));
}

function capturesIn(b: Builder, pattern: Node): string[] {
  const names = ['dotted_name', 'splat_pattern'].flatMap((kind) => pattern.findAll(kind)).map((each) => b.source(each));
  return names.flatMap((name) => /^\**([a-z_]\w*)$/.exec(name)?.[1] ?? []).filter((name) => !isBuiltinName(name));
}
