import type { Self } from '../../ir/builder.js';
import type { Expr, Fn, Span } from '../../ir/nodes.js';
import { signatures } from './arguments.js';
import { pathOf, type Builder } from './builder.js';
import type { Node } from './parse.js';
import { typeOf } from './types.js';

export interface Parameter extends Span {
  name: string;
  kind: 'positional' | 'named' | '*' | '**';
  annotation?: Node;
  fallback?: () => Expr;
}

const TAG = /(?:^|[\s"'])@subagent(?![\w/-])/;
/** A package's decorator of such a name hands the function to the package, which may then run it. */
const REGISTERING = /\.(?:command|group|callback|route|get|post|put|delete|tool|task|register|on(?:_\w+)?)$/;

function parametersOf(b: Builder, node: Node): Parameter[] {
  let isNamed = false;
  return (node.field('parameters')?.children ?? []).flatMap((item): Parameter | [] => {
    const [, stars = '', name = ''] = /^(\**)\s*([^\s:=]*)/.exec(b.source(item)) ?? [];
    const kind = stars === '' ? (isNamed ? 'named' : 'positional') : (stars as '*' | '**');
    isNamed ||= stars === '*';
    if (item.kind.endsWith('separator')) return [];
    const value = item.kind.includes('default') ? item.child(-1) : undefined;
    const annotation = item.kind.startsWith('typed') && stars === '' ? item.child(1) : undefined;
    return { start: item.start, end: item.end, name, kind, annotation, fallback: value && (() => b.expression(value)) };
  });
}

export function buildParameters(b: Builder, parameters: Parameter[]): void {
  const ofKind = (...kinds: Parameter['kind'][]): Parameter[] => parameters.filter(({ kind }) => kinds.includes(kind));
  const [named, keywords, rest] = [ofKind('positional', 'named'), ofKind('**'), ofKind('*')];
  signatures.set(b.at.fn, {
    names: named.map(({ name }) => name),
    positional: ofKind('positional').length,
    takesKeywords: keywords.length > 0,
    takesRest: rest.length > 0,
  });
  // A default sees the names outside, as in `lambda file=file: ...`.
  const given = [...named, ...keywords, ...rest].map((each) => {
    const param = b.param(each, each.kind === '*');
    const value = each.fallback ? b.operation(each, '??', [param, each.fallback()]) : param;
    return { name: each.name, value, type: typeOf(b, each.annotation) };
  });
  for (const { name, value, type } of given) b.assign(Object.assign(b.declare(name), { type }), value, 0);
}

/** `receiver` gives the value of a method's first parameter, which takes no argument. */
export function defineFunction(b: Builder, node: Node, fn: Fn, self?: Self, receiver?: (at: Span) => Expr): void {
  b.later(fn, self ?? b.at.self, () => {
    const parameters = parametersOf(b, node);
    const own = receiver && parameters[0]?.kind === 'positional' ? parameters.shift() : undefined;
    if (own && receiver) b.assign(b.declare(own.name), receiver(own), 0);
    buildParameters(b, parameters);
    const body = node.child(-1);
    if (node.kind === 'lambda') return b.exit(b.expression(body));
    fn.returns = typeOf(b, node.field('return_type'));
    if (isTagged(b, body)) b.file.tagged.push(fn);
    b.block(body);
    if (b.at.isReachable) b.exit();
  });
}

export function buildFunction(b: Builder, node: Node, name: string): Fn {
  const fn = b.newFunction(node, name, b.at.fn);
  defineFunction(b, node, fn);
  return fn;
}

/** Whether a docstring says `@subagent`. */
export function isTagged(b: Builder, { children: [first] }: Node): boolean {
  return first !== undefined && /^\w*["']/.test(b.source(first)) && TAG.test(b.source(first));
}

/** What a definition's name stands for. A package's decorator is taken to leave the function what it is. */
export function decorate(b: Builder, decorators: Expr[], definition: Expr): Expr {
  return decorators.reduceRight((value, decorator) => {
    const maker = decorator.kind === 'call' ? decorator.callee : decorator;
    const path = pathOf(maker);
    const isRegistration = REGISTERING.test(b.source(maker));
    if ((path && !isRegistration) || /\.[gs]etter$/.test(b.source(maker))) return value;
    const held = b.hold(value);
    const result = b.call(decorator, decorator, [b.ref(value, held)]);
    // What it gives back may register others in turn, as a group of commands does.
    return isRegistration ? b.operation(value, 'either', [b.ref(value, held), result]) : result;
  }, definition);
}
