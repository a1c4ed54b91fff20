import type * as ES from 'oxc-parser';
import type { Self } from '../../ir/builder.js';
import type { Class, Expr, Fn, ObjectExpr, Param, Span } from '../../ir/nodes.js';
import type { Builder } from './builder.js';
import { assignTo, declarePattern, namesIn } from './patterns.js';
import { typeOf } from './types.js';

type FunctionNode = ES.Function | ES.ArrowFunctionExpression;

/** `method` says whose method it is. */
export function buildFunction(b: Builder, node: FunctionNode, name: string, method?: Partial<Self>): Fn {
  const fn = b.newFunction(node, node.id?.name ?? name, b.at.fn);
  fn.owner = method?.home;
  b.inFunction(fn, node.type === 'ArrowFunctionExpression' ? b.at.self : { ...method, of: fn }, () => {
    buildParams(b, node);
    buildBody(b, node);
  });
  return fn;
}

export function functionExpression(b: Builder, node: FunctionNode, name: string): Expr {
  const { id } = node;
  if (!id) return buildFunction(b, node, name);
  return b.inScope(() => {
    const ownName = b.declare(id.name);
    const fn = buildFunction(b, node, name);
    if (ownName.refs.length === 0) return fn;
    b.assign(ownName, fn, 0);
    return b.ref(node, ownName);
  });
}

export function buildBody(b: Builder, node: FunctionNode): void {
  const { body } = node;
  b.at.fn.returns = typeOf(b, node.returnType?.typeAnnotation);
  if (body && body.type !== 'BlockStatement') return b.exit(b.expression(body));
  if (node.generator) {
    b.at.yields = b.hold(b.array(node, []));
    b.exit(b.ref(node, b.at.yields));
  }
  if (body) b.statements(body.body);
  if (b.at.isReachable) b.exit();
}

export function buildParams(b: Builder, { params }: FunctionNode): void {
  for (const node of params) declarePattern(b, node);
  for (const node of params) {
    // TypeScript's `this` parameter takes no argument.
    if (node.type === 'Identifier' && node.name === 'this') continue;
    const isRest = node.type === 'RestElement';
    const pattern = isRest ? node.argument : node.type === 'TSParameterProperty' ? node.parameter : node;
    assignTo(b, pattern, b.param(node, isRest), 0);
    if (node.type !== 'TSParameterProperty') continue;
    for (const name of namesIn(pattern)) {
      b.store(node, b.this(node), name, b.ref(node, b.declare(name)));
      b.at.fn.owner?.fields.set(name, b.declare(name).type);
    }
  }
}

/** `arguments` is a rest parameter that starts at the first. */
export function argumentsObject(b: Builder, { start, end }: Span): Expr {
  const fn = b.at.self?.of;
  if (fn?.kind !== 'function') return b.unknown({ start, end });
  const param: Param = { kind: 'param', file: b.file, start, end, into: undefined, fn, index: 0, isRest: true };
  fn.params.push(param);
  return param;
}

/** Adds a property or a method, which may be an accessor. */
export function addProperty(
  b: Builder,
  owner: ObjectExpr | Class,
  item: { key: ES.Node; computed: boolean; kind?: string },
  build: (name: string) => Expr,
): void {
  let key = b.key(item.key, item.computed);
  if (typeof key === 'string' && (item.kind === 'get' || item.kind === 'set')) key = `${item.kind} ${key}`;
  const [, accessor, name = ''] = (typeof key === 'string' && /^(?:([gs]et) )?(.*)/s.exec(key)) || [];
  const value = build(name);
  if (value.kind === 'function') value.accessor = accessor as Fn['accessor'];
  b.addEntry(owner, key, value);
}
