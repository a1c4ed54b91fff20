// The left sides of assignments, and loops over a collection.
import { member } from '../../ir/implied.js';
import { ITERATOR } from '../../ir/language.js';
import type { Expr, Loop, Span } from '../../ir/nodes.js';
import { sourceOf, type Builder } from './builder.js';
import type { Node } from './parse.js';

/** Gives `value` to a target. It takes effect at offset `at`. */
export function assignTo(b: Builder, target: Node, value: Expr, at: number): void {
  switch (target.kind) {
    case 'identifier':
      return b.assign(b.declare(b.source(target)), value, at);
    case 'attribute': {
      const [object, name] = [b.expression(target.child(0)), b.source(target.child(1))];
      const fields = object.kind === 'this' ? b.at.self?.home?.fields : undefined;
      const type = value.kind === 'ref' ? value.binding.type : undefined;
      fields?.set(name, fields.get(name) ?? type);
      return b.store({ start: target.start, end: at }, object, name, value);
    }
    case 'subscript':
      return b.store({ start: target.start, end: at }, b.expression(target.child(0)), keyOf(b, target.child(1)), value);
    case 'as_pattern_target':
    case 'parenthesized_expression':
      return assignTo(b, target.child(0), value, at);
    default:
      return unpack(b, target, value, at);
  }
}

/** A key that is written out, or else its expression. */
export function keyOf(b: Builder, node: Node): string | Expr {
  const key = b.expression(node);
  return key.kind === 'literal' && typeof key.value === 'string' ? key.value : key;
}

function unpack(b: Builder, target: Node, value: Expr, at: number): void {
  const source = b.hold(value);
  let isPlaced = true;
  for (const [position, item] of target.children.entries()) {
    const whole = b.ref(item, source);
    const isRest = item.kind.includes('splat');
    isPlaced &&= !isRest;
    if (isRest) assignTo(b, item.child(0), b.array(item, [b.spread(item, whole)]), at);
    else assignTo(b, item, b.index(item, whole, isPlaced ? b.literal(item, position) : undefined), at);
  }
}

/** Builds code that runs once for each element. */
export function forEach(b: Builder, { start, end }: Span, over: Expr, build: (element: Expr) => void): void {
  b.at.fn.reads.push(member(over, ITERATOR));
  const source = sourceOf(over);
  const hasKeys = source.kind === 'object' && source.entries.every(({ key }) => typeof key === 'string');
  const keys = hasKeys && source.entries.map(({ key }) => b.literal(over, key as string));
  const element = keys ? b.operation(over, 'either', [...keys, b.unknown(over)]) : b.index(over, over);
  b.branch(end, b.at.path, () => {
    const loop: Loop = { start, end, outer: b.at.loop, over: asLongAs(over) };
    b.at.loop = loop;
    build(element);
    loop.repeats ||= b.at.isReachable;
  });
}

/** A dictionary has as many items as it has keys. */
export function asLongAs(list: Expr): Expr {
  return list.kind === 'call' && list.callee.kind === 'member' && list.callee.name === 'items'
    ? list.callee.object
    : list;
}

/** A list with `item` in the place of each element of another. */
export function listOf(b: Builder, at: Span, over: Expr, item: Expr): Expr {
  // The other list keeps the place that it has.
  return b.call(at, member(asLongAs(over), 'map'), [item], 'element');
}
