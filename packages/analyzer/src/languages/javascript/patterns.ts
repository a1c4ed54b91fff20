// Declarations, destructuring and assignment.
import type * as ES from 'oxc-parser';
import type { Scope } from '../../ir/builder.js';
import type { Builder } from './builder.js';
import type { Binding, Expr } from '../../ir/nodes.js';
import { annotationOf } from './types.js';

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
      if (!binding) return b.store(target, b.global(target, 'globalThis'), target.name, value);
      b.assign(binding, value, at);
      binding.type ??= annotationOf(b, target);
      return;
    }
    case 'AssignmentPattern': {
      const fallback = b.expression(target.right, target.left.type === 'Identifier' ? target.left.name : '');
      return assignTo(b, target.left, b.operation(target, '??', [value, fallback]), at);
    }
    case 'ObjectPattern':
      return destructureObject(b, target, Object.assign(b.hold(value), { type: annotationOf(b, target) }), at);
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
      b.addEntry(rest, undefined, b.ref(item, source));
      for (const key of taken) b.addEntry(rest, key, b.literal(item, undefined));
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
    if (item.type === 'RestElement')
      assignTo(b, item.argument, b.array(item, [b.spread(item, b.ref(item, source))]), at);
    else assignTo(b, item, b.index(item, b.ref(item, source), b.literal(item, position)), at);
  }
}

function assignMember(b: Builder, target: ES.MemberExpression, value: Expr): void {
  if (isModuleExports(b, target)) return b.assign(b.commonjs(), value);
  const object = b.expression(target.object);
  const key = b.key(target.property, target.computed);
  const fields = object.kind === 'this' ? b.at.self?.home?.fields : undefined;
  if (typeof key === 'string' && fields?.has(key) === false) fields.set(key, undefined);
  b.store({ start: target.start, end: value.end }, object, key, value);
}

export function isModuleExports(b: Builder, node: ES.Node): boolean {
  if (node.type === 'Identifier') return node.name === 'exports' && !b.lookup('exports');
  const isOnModule =
    node.type === 'MemberExpression' && node.object.type === 'Identifier' && node.object.name === 'module';
  return isOnModule && b.source(node.property) === 'exports' && !b.lookup('module');
}
