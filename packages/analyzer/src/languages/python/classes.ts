// A class is its `__init__`, with its methods on a prototype. `self` is the receiver.
import { CALLED, ITERATOR } from '../../ir/language.js';
import type { Binding, Class, Expr, Ref, Span } from '../../ir/nodes.js';
import { pathOf, standardName, type Builder } from './builder.js';
import { buildParameters, decorate, defineFunction, type Parameter } from './functions.js';
import type { Node } from './parse.js';
import { typeOf } from './types.js';

/** With one of these as its decorator or its base, a class takes its annotated fields as arguments. */
const RECORD = /(?:dataclass|define|frozen|attrs|NamedTuple|TypedDict|BaseModel|BaseSettings|Struct)$/;
/** These bases give a class nothing that runs. */
const MARKER = /^(?:object|abc\.ABC|typing\.\w+)$/;

export const definitionIn = (node: Node): Node => (node.kind === 'decorated_definition' ? node.child(-1) : node);

export function decoratorsOf(b: Builder, node: Node): Expr[] {
  return node.kind === 'decorated_definition'
    ? node.children.slice(0, -1).map((each) => b.expression(each.child(0)))
    : [];
}

export function buildClass(b: Builder, node: Node, name: string, decorators: Expr[]): Expr {
  const body = node.child(-1);
  const nameOf = (item: Node): string => b.source(definitionIn(item).child(0));
  const methods = body.children.filter((item) => definitionIn(item).kind === 'function_definition');
  const init = methods.findLast((item) => nameOf(item) === '__init__');
  const written = (node.field('superclasses')?.children ?? [])
    .filter(({ kind }) => kind !== 'keyword_argument')
    .map((item) => b.expression(item.kind === 'subscript' ? item.child(0) : item));
  const bases = written.filter((base) => !MARKER.test(standardName(base))).map((base) => b.ref(base, b.hold(base)));
  const construct = b.newFunction(init ?? node, name, b.at.fn);
  const home = b.newClass(node, construct, bases);
  home.implements = bases.slice(1).map((base) => ({ kind: 'name', name: base }));
  const own = b.hold(home);

  const attributes = b.inScope(() => {
    b.classScopes.add(b.scope);
    for (const item of body.children) {
      if (!methods.includes(item)) b.statement(item);
      else if (item !== init) buildMethod(b, item, nameOf(item), home, own);
    }
    return b.scope.names;
  });
  for (const [key, binding] of attributes) {
    if (binding.assignments.some(({ value }) => value.kind === 'function' && value.owner)) continue;
    home.fields.set(key, binding.type);
    for (const owner of [home, home.prototype]) b.addEntry(owner, key, b.ref(lastly(body), binding));
  }

  const self = { of: construct, home };
  const isRecord = [...decorators, ...written].some((each) =>
    RECORD.test(pathOf(each.kind === 'call' ? each.callee : each)?.name ?? ''),
  );
  const fields = (isRecord && !init ? body.children : [])
    .flatMap(({ children: [item] }) => (item?.kind === 'assignment' && item.child(1).kind === 'type' ? item : []))
    .map((item) => fieldParameter(b, item, attributes));
  b.later(construct, self, () => {
    // The evaluator reads an instance's own properties, and not its prototype's.
    for (const [key, binding] of attributes)
      if (home.fields.has(key) && !fields.some((field) => field.name === key))
        b.store(node, b.this(node), key, b.ref(lastly(body), binding));
    if (!init) buildDefaultInit(b, node, fields, bases);
    if (!init && methods.some((item) => nameOf(item) === '__post_init__'))
      b.method(node, b.this(node), '__post_init__', []);
  });
  if (init) defineFunction(b, definitionIn(init), construct, self, (at) => b.this(at));
  return home;
}

const lastly = ({ end }: Span): Span => ({ start: end, end });

function fieldParameter(b: Builder, item: Node, attributes: Map<string, Binding>): Parameter {
  const name = b.source(item.child(0));
  const given = attributes.get(name);
  const fallback = given?.assignments[0] && ((): Expr => b.ref(lastly(item), given));
  return { start: item.start, end: item.end, name, kind: 'positional', annotation: item.child(1), fallback };
}

/** It keeps a record's fields, and hands all else to the bases. */
function buildDefaultInit(b: Builder, at: Node, fields: Parameter[], bases: Ref[]): void {
  const { start, end } = at;
  const others = (['**', '*'] as const).map((kind) => ({ start, end, name: kind, kind }));
  buildParameters(b, [...fields, ...(bases.length > 0 ? others : [])]);
  for (const field of fields) {
    b.store(field, b.this(field), field.name, b.name(field, field.name));
    b.at.fn.owner?.fields.set(field.name, typeOf(b, field.annotation));
  }
  for (const base of bases) {
    const keywords = Object.assign(b.dict(at, [b.name(at, '**')]), { native: 'keywords' });
    b.call(base, b.ref(base, base.binding), [b.spread(at, b.name(at, '*')), keywords], 'call', b.this(at));
  }
}

function buildMethod(b: Builder, item: Node, name: string, home: Class, own: Binding): void {
  const decorators = decoratorsOf(b, item);
  const has = (pattern: RegExp): boolean => decorators.some((each) => pattern.test(b.source(each)));
  const isIterator = /^__a?iter__$/.test(name);
  const method = b.newFunction(definitionIn(item), isIterator ? ITERATOR : name, b.at.fn);
  method.owner = home;
  method.accessor = isIterator || has(/property$/) ? 'get' : has(/\.setter$/) ? 'set' : undefined;

  const [isStatic, isOfClass] = [has(/^staticmethod$/), has(/^classmethod$/)];
  const receiver = (at: Span): Expr =>
    isOfClass ? b.operation(at, 'either', [b.ref(at, own), b.this(at)]) : b.this(at);
  defineFunction(b, definitionIn(item), method, { of: method, home }, isStatic ? undefined : receiver);
  const held = b.declare(name);
  b.assign(held, method, item.end);
  if (isStatic || isOfClass) b.addEntry(home, name, b.ref(lastly(item), held));
  // Its decorators run, but what they put in its place is not followed.
  decorate(b, decorators, b.ref(lastly(item), held));
  const key = method.accessor ? `${method.accessor} ${method.name}` : name === '__call__' ? CALLED : name;
  b.addEntry(home.prototype, key, method);
}

/** The classes that `super()` looks in, or that a method names to call a base's method on `self`. */
export function basesOf(b: Builder): Ref[] {
  const { base, implements: others = [] } = b.at.self?.home ?? {};
  const all = [base, ...others.map((type) => (type.kind === 'name' ? type.name : undefined))];
  return all.filter((each) => each?.kind === 'ref');
}
