// A class is its constructor with properties. Its methods are those of its prototype, and its fields are stores.
import type * as ES from 'oxc-parser';
import type { Class, Expr, Span } from '../../ir/nodes.js';
import type { Builder } from './builder.js';
import { addProperty, buildBody, buildFunction, buildParams } from './functions.js';
import { annotationOf, namedType } from './types.js';

type Field = ES.PropertyDefinition | ES.AccessorProperty;

export function buildClass(b: Builder, node: ES.Class, fallbackName: string): Class {
  const name = node.id?.name ?? fallbackName;
  const elements = node.body.body;
  const methods = elements.filter((item): item is ES.MethodDefinition => item.type === 'MethodDefinition');
  const written = methods.find(({ kind, value }) => kind === 'constructor' && value.body);
  const construct = b.newFunction(written ?? node, name, b.at.fn);
  const base = node.superClass ? b.ref(node.superClass, b.hold(b.expression(node.superClass))) : undefined;
  const home = b.newClass(node, construct, base ? [base] : []);
  home.implements = (node.implements ?? []).flatMap(({ expression }) => namedType(b, expression) ?? []);

  b.inScope(() => {
    const own = node.id ? b.declare(name) : b.binding('');
    b.assign(own, home, 0);
    for (const item of methods) if (item.kind !== 'constructor' && item.value.body) buildMethod(b, item, home);
    const fields = elements.filter(isField);
    b.inFunction(construct, { of: construct, home }, () => {
      for (const item of fields) if (!item.static) buildField(b, item, home);
      if (written) buildParams(b, written.value);
      if (written) buildBody(b, written.value);
      else if (base) callSuper(b, node, [b.spread(node, b.ref(node, b.hold(b.param(node, true))))]);
      // A decorator may fill its field, as those of a container do.
      for (const item of fields)
        if (item.decorators.length > 0) b.store(item, b.this(item), b.key(item.key, item.computed), b.unknown(item));
    });

    const outside = b.at.self;
    b.at.self = { of: own, home, isStatic: true };
    for (const item of elements) {
      if (item.type === 'StaticBlock') b.inScope(() => b.statements(item.body));
      else if (isField(item) && item.static && item.value) {
        const { value } = item;
        addProperty(b, home, item, (key) => ownedBy(home, b.expression(value, key)));
      }
    }
    b.at.self = outside;
    for (const { expression } of node.decorators) b.call(expression, b.expression(expression), [b.ref(node, own)]);
  });
  return home;
}

/** What `super.name` reads from. */
export function buildSuper(b: Builder, span: Span): Expr {
  const { home, isStatic } = b.at.self ?? {};
  if (home?.base?.kind !== 'ref') return b.unknown(span);
  const base = b.ref(span, home.base.binding);
  return isStatic ? base : b.member(span, base, 'prototype');
}

export function callSuper(b: Builder, span: Span, args: Expr[]): Expr {
  const base = b.at.self?.home?.base;
  return base?.kind === 'ref' ? b.call(span, b.ref(base, base.binding), args, 'call', b.this(span)) : b.unknown(span);
}

function isField(item: ES.ClassElement): item is Field {
  return item.type.endsWith('PropertyDefinition') || item.type === 'AccessorProperty';
}

function buildField(b: Builder, item: Field, home: Class): void {
  const key = b.key(item.key, item.computed);
  const name = typeof key === 'string' ? key : '';
  home.fields.set(name, annotationOf(b, item));
  if (item.value) b.store(item, b.this(item), key, ownedBy(home, b.expression(item.value, name)));
}

function buildMethod(b: Builder, item: ES.MethodDefinition, home: Class): void {
  addProperty(b, item.static ? home : home.prototype, item, (name) => {
    const method = buildFunction(b, item.value, name || '[computed]', { home, isStatic: item.static });
    method.start = item.key.start;
    return method;
  });
}

/** A function in a field is a method in all but form. */
function ownedBy(home: Class, value: Expr): Expr {
  if (value.kind === 'function') value.owner = home;
  return value;
}
