// Calls, and the idioms that are written as calls: require, Function.call, Object.assign, list.push.
import type * as ES from 'oxc-parser';
import type { Builder } from './builder.js';
import { callSuper } from './functions.js';
import { holderOf, isModuleExports, isPath, patch } from './patterns.js';
import type { Call, Expr } from '../../ir/nodes.js';

/** What compilers wrap around `require`. */
const INTEROP = /^_{1,2}(?:importDefault|importStar|toESM|toCommonJS|interopRequire(?:Default|Wildcard))$/;
const ADDERS = new Set(['push', 'unshift', 'add', 'set']);

export function buildCall(b: Builder, node: ES.CallExpression): Expr {
  const { callee } = node;
  const [first, second] = node.arguments;
  const helper = calleeName(callee);
  if (first && second?.type === 'ObjectExpression' && helper === '__export') return defineGetters(b, first, second);
  if (first && (helper === 'getBuiltinModule' || (callee.type === 'Identifier' && /^(?:__)?require$/.test(helper))))
    return buildImport(b, node, first);
  if (first && INTEROP.test(helper)) return b.expression(first);
  if (first && second && helper === '__exportStar') b.assign(b.file.stars, b.expression(first));
  if (callee.type === 'Super') {
    const owner = b.at.self?.owner();
    return owner?.kind === 'class' ? callSuper(b, node, owner, buildArguments(b, node)) : b.unknown(node);
  }
  if (callee.type !== 'MemberExpression' || callee.computed) {
    return b.call(node, b.expression(callee), buildArguments(b, node));
  }
  return buildMethodCall(b, node, callee, helper);
}

function buildMethodCall(b: Builder, node: ES.CallExpression, callee: ES.MemberExpression, method: string): Expr {
  const [first, second, third] = node.arguments;
  if (first && isPath(callee, 'Object', 'assign') && holderOf(b, first)) {
    for (const source of node.arguments.slice(1)) patch(b, first, source, undefined, b.expression(source));
    return b.expression(first);
  }
  if (first && second && third && isPath(callee, 'Object', 'defineProperty') && isModuleExports(b, first)) {
    const descriptor = b.hold(b.expression(third));
    const getter = b.call(third, b.member(third, b.ref(third, descriptor), 'get'), []);
    const value = b.operation(third, '??', [b.member(third, b.ref(third, descriptor), 'value'), getter]);
    patch(b, first, node, b.key(second, true), value);
    return b.unknown(node);
  }
  if ((method === 'call' || method === 'apply') && isReceiver(first)) {
    const target = b.expression(callee.object);
    const args = buildArguments(b, node).slice(1);
    return b.call(node, target, method === 'call' ? args : args.map((list) => b.spread(list, list)));
  }
  const call = b.call(node, b.expression(callee), buildArguments(b, node));
  if (ADDERS.has(method)) recordAddition(b, call, callee.object, method);
  return call;
}

/** A bundler's `__export(exports, { name: () => value })`. */
function defineGetters(b: Builder, target: ES.Node, getters: ES.ObjectExpression): Expr {
  for (const item of getters.properties) {
    if (item.type !== 'Property' || item.value.type !== 'ArrowFunctionExpression') continue;
    patch(b, target, item, b.key(item.key, item.computed), b.expression(item.value.body));
  }
  return b.unknown(getters);
}

/** Tells `f.call(this, x)` from a method that happens to be named `call`, as in `client.call('Agent', input)`. */
function isReceiver(node: ES.Node | undefined): boolean {
  if (node?.type === 'Literal') return node.value === null;
  return node?.type === 'ThisExpression' || node?.type === 'Identifier';
}

function recordAddition(b: Builder, call: Call, collection: ES.Node, method: string): void {
  const holder = holderOf(b, collection);
  if (holder?.kind !== 'binding') return;
  call.stores = holder;
  const { file, start, end, args } = call;
  const pair: Expr = { kind: 'array', file, start, end, into: undefined, items: args };
  (holder.additions ??= []).push(...(method === 'set' ? [pair] : args));
}

export function buildImport(b: Builder, node: ES.Node, source: ES.Node): Expr {
  if (source.type === 'Literal' && typeof source.value === 'string') return b.import(node, source.value);
  return b.call(node, b.global(node, 'import'), [b.expression(source)]);
}

export function buildArguments(b: Builder, node: ES.CallExpression | ES.NewExpression): Expr[] {
  return node.arguments.map((argument) => b.expression(argument));
}

function calleeName(callee: ES.Node): string {
  const last = callee.type === 'MemberExpression' ? callee.property : callee;
  return last.type === 'Identifier' ? last.name : '';
}
