// Functions and classes.
import type * as ES from 'oxc-parser';
import type { Builder, Self } from './builder.js';
import { assignTo, declarePattern, namesIn, typeOf } from './patterns.js';
import { functionMention, type Binding, type Class, type Expr, type Fn, type Span } from '../../ir/nodes.js';

type FunctionNode = ES.Function | ES.ArrowFunctionExpression;

function buildFunction(b: Builder, node: FunctionNode, name: string, self: Self, owner?: Class): Fn {
  const fn = b.newFunction(node, node.id?.name ?? name, b.at.fn);
  fn.owner = owner;
  if (fn.name) b.mention(functionMention(fn.name), fn);
  inFunction(b, fn, self, () => buildBody(b, node));
  return fn;
}

export function functionExpression(b: Builder, node: FunctionNode, name: string, self: Self, owner?: Class): Expr {
  const { id } = node;
  if (!id) return buildFunction(b, node, name, self, owner);
  return b.inScope(() => {
    const ownName = b.declare(id.name);
    const fn = buildFunction(b, node, name, self, owner);
    if (ownName.refs.length === 0) return fn;
    b.assign(ownName, fn, 0);
    return b.ref(node, ownName);
  });
}

/** A `function` declaration, which is a constructor if it uses `this`. */
export function declareFunction(b: Builder, node: ES.Function, binding: Binding): void {
  const self = { owner: () => prototypeOf(b, binding, node), isStatic: false };
  const fn = buildFunction(b, node, binding.name, self);
  b.assign(binding, fn, 0);
  const owner = b.prototypes.get(binding);
  if (!owner) return;
  owner.construct = fn;
  fn.owner = owner;
  for (const member of owner.members.values()) member.fn = fn;
}

/** The class that stands for a constructor function and its `prototype`. */
export function prototypeOf(b: Builder, binding: Binding, span: Span): Class {
  let owner = b.prototypes.get(binding);
  if (!owner) {
    const declared = binding.assignments[0]?.value;
    const construct = declared?.kind === 'function' ? declared : b.newFunction(span, binding.name, undefined);
    b.prototypes.set(binding, (owner = b.newClass(span, binding.name, construct)));
  }
  return owner;
}

function inFunction(b: Builder, fn: Fn, self: Self, build: () => void): void {
  const outside = b.at;
  b.inScope(() => {
    b.at = b.cursorIn(fn, self);
    build();
  });
  b.at = outside;
}

function buildBody(b: Builder, { params, body }: FunctionNode): void {
  for (const param of params) declarePattern(b, param);
  for (const param of params) buildParam(b, param);
  if (body && body.type !== 'BlockStatement') return b.exit(b.expression(body));
  if (body) b.statements(body.body);
  if (b.at.isReachable) b.exit();
}

function buildParam(b: Builder, node: ES.ParamPattern): void {
  // TypeScript's `this` parameter takes no argument.
  if (node.type === 'Identifier' && node.name === 'this') return;
  const { fn } = b.at;
  const isRest = node.type === 'RestElement';
  const pattern = isRest ? node.argument : node.type === 'TSParameterProperty' ? node.parameter : node;
  const value = nextParam(b, node, isRest);
  if (pattern.type === 'Identifier') {
    assignTo(b, pattern, value, 0);
    fn.params.push(b.declare(pattern.name));
  } else {
    const whole = b.hold(value);
    fn.params.push(whole);
    assignTo(b, pattern, b.ref(node, whole), 0);
  }
  if (node.type !== 'TSParameterProperty' || !fn.owner) return;
  for (const name of namesIn(pattern)) {
    const field = b.field(fn.owner, name, false);
    b.assign(field, b.ref(node, b.declare(name)));
    field.type = b.declare(name).type;
  }
}

function nextParam({ file, at: { fn } }: Builder, { start, end }: Span, isRest: boolean): Expr {
  return { kind: 'param', file, start, end, into: undefined, fn, index: fn.params.length, isRest };
}

export function buildClass(b: Builder, node: ES.Class, fallbackName: string): Class {
  const name = node.id?.name ?? fallbackName;
  const elements = node.body.body;
  const written = elements.find(
    (item) => item.type === 'MethodDefinition' && item.kind === 'constructor' && item.value.body,
  );
  const construct = b.mention(functionMention(name), b.newFunction(written ?? node, name, b.at.fn));
  const owner = b.newClass(node, name, construct);
  construct.into = owner;
  for (const decorator of node.decorators) b.expression(decorator.expression);
  if (node.superClass) owner.base = b.ref(node.superClass, b.hold(b.expression(node.superClass)));

  inFunction(b, construct, { owner: () => owner, isStatic: false }, () => {
    for (const item of elements) if (isField(item) && !item.static) buildField(b, item, owner);
    if (written?.type === 'MethodDefinition') return buildBody(b, written.value);
    const args = b.hold(nextParam(b, node, true));
    construct.params.push(args);
    if (owner.base) callSuper(b, node, owner, [b.spread(node, b.ref(node, args))]);
  });

  const outside = b.at.self;
  b.at.self = { owner: () => owner, isStatic: true };
  for (const item of elements) {
    if (item.type === 'StaticBlock') b.inScope(() => b.statements(item.body));
    else if (isField(item) && item.static) buildField(b, item, owner);
    else if (item.type === 'MethodDefinition' && item.kind !== 'constructor') buildMethod(b, item, owner);
  }
  b.at.self = outside;
  return owner;
}

export function callSuper(b: Builder, span: Span, owner: Class, args: Expr[]): Expr {
  if (owner.base?.kind !== 'ref') return b.unknown(span);
  return (owner.superCall = b.call(span, b.ref(span, owner.base.binding), args, 'new'));
}

function isField(item: ES.ClassElement): item is ES.PropertyDefinition | ES.AccessorProperty {
  return item.type.endsWith('PropertyDefinition') || item.type === 'AccessorProperty';
}

function buildField(b: Builder, item: ES.PropertyDefinition | ES.AccessorProperty, owner: Class): void {
  const key = b.key(item.key, item.computed);
  const field = b.field(owner, typeof key === 'string' ? key : '[computed]', item.static);
  field.type = typeOf(b, item);
  if (!item.value) return;
  const value = b.expression(item.value, field.name);
  if (value.kind === 'function') value.owner = owner;
  b.assign(field, value);
}

function buildMethod(b: Builder, item: ES.MethodDefinition, owner: Class): void {
  if (!item.value.body) return;
  const key = b.key(item.key, item.computed);
  const name = typeof key === 'string' ? key : '[computed]';
  const method = buildFunction(b, item.value, name, { owner: () => owner, isStatic: item.static }, owner);
  method.start = item.key.start;
  method.isGetter = item.kind === 'get';
  if (item.kind !== 'set') b.assign(b.field(owner, name, item.static), method);
}
