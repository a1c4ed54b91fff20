// Declarations, destructuring and assignment.
import type * as ES from 'oxc-parser';
import type { Builder, Scope } from './builder.js';
import type { Binding, Expr, ObjectExpr, Span } from '../../ir/nodes.js';

/** The names that a pattern declares. */
export function namesIn(node: ES.Node | null | undefined): string[] {
  switch (node?.type) {
    case 'Identifier':
      return [node.name];
    case 'ObjectPattern':
      return node.properties.flatMap((item) => namesIn(item.type === 'Property' ? item.value : item));
    case 'ArrayPattern':
      return node.elements.flatMap(namesIn);
    case 'AssignmentPattern':
      return namesIn(node.left);
    case 'RestElement':
      return namesIn(node.argument);
    case 'TSParameterProperty':
      return namesIn(node.parameter);
    default:
      return [];
  }
}

export function declarePattern(b: Builder, node: ES.Node | null | undefined, scope: Scope = b.scope): void {
  if (node?.type === 'Identifier') b.declare(node.name, scope);
  else for (const name of namesIn(node)) b.declare(name, scope);
}

/** Gives `value` to a pattern or to the left side of an assignment. It takes effect at offset `at`. */
export function assignTo(b: Builder, target: ES.Node, value: Expr, at: number): void {
  switch (target.type) {
    case 'Identifier': {
      const binding = b.lookup(target.name);
      if (!binding) return;
      b.assign(binding, value, at);
      binding.type ??= typeOf(b, target);
      return;
    }
    case 'AssignmentPattern': {
      const fallback = b.expression(target.right, target.left.type === 'Identifier' ? target.left.name : '');
      return assignTo(b, target.left, b.operation(target, '??', [value, fallback]), at);
    }
    case 'ObjectPattern':
      return destructureObject(b, target, b.hold(value), at);
    case 'ArrayPattern':
      return destructureArray(b, target, b.hold(value), at);
    case 'MemberExpression':
      return assignMember(b, target, value);
    case 'TSAsExpression':
    case 'TSNonNullExpression':
    case 'ChainExpression':
      return assignTo(b, target.expression, value, at);
  }
}

type Pattern<Type> = Extract<ES.Node, { type: Type }>;

function destructureObject(b: Builder, target: Pattern<'ObjectPattern'>, source: Binding, at: number): void {
  const taken: string[] = [];
  for (const item of target.properties) {
    if (item.type === 'RestElement') {
      const rest = b.object(item);
      b.addEntry(rest, item, undefined, b.ref(item, source));
      for (const key of taken) b.addEntry(rest, item, key, b.literal(item, undefined));
      assignTo(b, item.argument, rest, at);
      continue;
    }
    const key = b.key(item.key, item.computed);
    const object = b.ref(item, source);
    if (typeof key === 'string') taken.push(key);
    assignTo(b, item.value, typeof key === 'string' ? b.member(item, object, key) : b.index(item, object, key), at);
  }
}

function destructureArray(b: Builder, target: Pattern<'ArrayPattern'>, source: Binding, at: number): void {
  for (const [position, item] of target.elements.entries()) {
    if (!item) continue;
    if (item.type === 'RestElement') assignTo(b, item.argument, b.ref(item, source), at);
    else assignTo(b, item, b.index(item, b.ref(item, source), b.literal(item, position)), at);
  }
}

function assignMember(b: Builder, target: ES.MemberExpression, value: Expr): void {
  if (isModuleExports(b, target)) return b.assign(b.file.commonjs, value);
  const key = b.key(target.property, target.computed);
  const { self } = b.at;
  const owner = target.object.type === 'ThisExpression' ? self?.owner() : undefined;
  if (self && owner?.kind === 'class' && typeof key === 'string')
    return b.assign(b.field(owner, key, self.isStatic), value);
  patch(b, target.object, { start: target.start, end: value.end }, key, value);
}

/** Records `object[key] = value` on the variable or field that `object` starts from. */
export function patch(b: Builder, object: ES.Node, span: Span, key: string | Expr | undefined, value: Expr): void {
  const holder = holderOf(b, object);
  if (holder) return b.addEntry(holder, span, key, value);
  if (object.type !== 'MemberExpression') return void b.expression(object);
  const nested = b.object(span);
  b.addEntry(nested, span, key, value);
  patch(b, object.object, span, b.key(object.property, object.computed), nested);
}

/** The variable, field or object literal that an expression names directly. */
export function holderOf(b: Builder, node: ES.Node): Binding | ObjectExpr | undefined {
  if (node.type === 'TSAsExpression' || node.type === 'TSNonNullExpression') return holderOf(b, node.expression);
  if (isModuleExports(b, node)) return b.file.commonjs;
  if (node.type === 'Identifier') return b.lookup(node.name);
  const isOnThis = node.type === 'MemberExpression' && node.object.type === 'ThisExpression' && !node.computed;
  const { self } = b.at;
  if (!self || (!isOnThis && node.type !== 'ThisExpression')) return undefined;
  const owner = self.owner();
  if (!isOnThis) return owner.kind === 'object' ? owner : undefined;
  return owner.kind === 'class' ? b.field(owner, b.key(node.property, false) as string, self.isStatic) : undefined;
}

export function isModuleExports(b: Builder, node: ES.Node): boolean {
  if (node.type === 'Identifier') return node.name === 'exports' && !b.lookup('exports');
  return isPath(node, 'module', 'exports') && !b.lookup('module');
}

/** Whether the node is `object.property`, by these very names. */
export function isPath(node: ES.Node, object: string, property: string): boolean {
  return (
    node.type === 'MemberExpression' &&
    node.property.type === 'Identifier' &&
    node.property.name === property &&
    node.object.type === 'Identifier' &&
    node.object.name === object
  );
}

/** What a declaration's type annotation names. It is not a use, so it does not keep an import alive. */
export function typeOf(b: Builder, node: Span & { typeAnnotation?: ES.TSTypeAnnotation | null }): Expr | undefined {
  let type = node.typeAnnotation?.typeAnnotation;
  if (type?.type === 'TSUnionType') type = type.types[0];
  if (type?.type === 'TSStringKeyword') return b.literal(node, '');
  if (type?.type !== 'TSTypeReference' || type.typeName.type !== 'Identifier') return undefined;
  const binding = b.lookup(type.typeName.name);
  if (!binding) return undefined;
  const ref = b.ref(type, binding);
  binding.refs.pop();
  return ref;
}
