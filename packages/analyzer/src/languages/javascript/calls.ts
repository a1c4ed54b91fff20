// Calls, and the module idioms that are written as calls.
import type * as ES from 'oxc-parser';
import type { Expr } from '../../ir/nodes.js';
import type { Builder } from './builder.js';
import { callSuper } from './classes.js';
import { cast } from './types.js';

/** What compilers wrap around `require`. */
const INTEROP = /^_{1,2}(?:importDefault|importStar|toESM|toCommonJS|interopRequire(?:Default|Wildcard))$/;

export function buildCall(b: Builder, node: ES.CallExpression): Expr {
  const { callee } = node;
  const [first, second] = node.arguments;
  const helper = calleeName(callee);
  if (first && second?.type === 'ObjectExpression' && helper === '__export') return defineGetters(b, first, second);
  if (first && (helper === 'getBuiltinModule' || (callee.type === 'Identifier' && /^(?:__)?require$/.test(helper))))
    return buildImport(b, node, first);
  if (first && INTEROP.test(helper)) return b.expression(first);
  if (first && second && helper === '__exportStar') {
    const module = b.expression(first);
    if (module.kind === 'import') b.file.stars.push(module);
    return module;
  }
  if (callee.type === 'Super') return callSuper(b, node, buildArguments(b, node));
  const self = callee.type === 'MemberExpression' && callee.object.type === 'Super' ? b.this(callee) : undefined;
  const call = b.call(node, b.expression(callee), buildArguments(b, node), node.optional ? 'optional' : 'call', self);
  return cast(b, call, node.typeArguments?.params[0]);
}

/** A bundler's `__export(exports, { name: () => value })`. */
function defineGetters(b: Builder, target: ES.Node, getters: ES.ObjectExpression): Expr {
  for (const item of getters.properties) {
    if (item.type !== 'Property' || item.value.type !== 'ArrowFunctionExpression') continue;
    // The getter is read later, so it sees every value that its variable ever has.
    const value = b.expression(item.value.body);
    if (value.kind === 'ref') value.start = -1;
    b.store(item, b.expression(target), b.key(item.key, item.computed), value);
  }
  return b.unknown(getters);
}

export function buildImport(b: Builder, node: ES.Node, source: ES.Node): Expr {
  const specifier = b.expression(source);
  if (specifier.kind === 'literal' && typeof specifier.value === 'string') return b.import(node, specifier.value);
  return b.call(node, b.global(node, 'import'), [specifier]);
}

export function buildArguments(b: Builder, node: ES.CallExpression | ES.NewExpression): Expr[] {
  return node.arguments.map((argument) => b.expression(argument));
}

function calleeName(callee: ES.Node): string {
  const last = callee.type === 'MemberExpression' ? callee.property : callee;
  return last.type === 'Identifier' ? last.name : '';
}
