// What a name stands for, as far as one file shows.
import { groupBy } from '@subagent-doctrine/policy';
import type * as ES from 'oxc-parser';
import { childrenOf, isCall, isFunction, isNullish, nameOf, propertyOf, requiredBy, withoutTypes } from './nodes.js';
import type { Source } from './source.js';

const MAX_STEPS = 16;

/** Answers about all mentions of a name, which many sites ask for. */
function perName<T>(work: (source: Source, mentions: ES.Node[], name: string) => T) {
  const known = new WeakMap<ES.Node[], T>();
  return (source: Source, name: string): T => {
    const mentions = source.mentionsOf(name);
    const answer = known.get(mentions) ?? work(source, mentions, name);
    known.set(mentions, answer);
    return answer;
  };
}

const declarationsByScope = perName((source, mentions) => groupBy(mentions, (id) => scopeOf(source, id)));

const changedDeclarations = perName(
  (source, mentions, name) =>
    new Set(mentions.filter((use) => isWrittenTo(source, use)).map((use) => declarationOf(source, use, name))),
);

/** The identifier that declares `name` for the code at `node`. */
export function declarationOf(source: Source, node: ES.Node, name: string): ES.Node | undefined {
  const byScope = declarationsByScope(source, name);
  const scope = source.ancestorsOf(node).find((each) => byScope.has(each));
  return scope && byScope.get(scope)?.[0];
}

/** Undefined for an identifier that declares nothing. */
function scopeOf(source: Source, id: ES.Node): ES.Node | undefined {
  const parent = source.parentOf(id);
  const nearest = (test: (node: ES.Node) => boolean) =>
    (parent && source.ancestorsOf(parent).find(test)) ?? source.program;
  const isBlock = ({ type }: ES.Node): boolean => /^(?:Block|Switch|For\w*)Statement$|Block$/.test(type);
  if (!parent) return undefined;
  if (isFunction(parent) && (parent.params as ES.Node[]).includes(id)) return parent;
  switch (parent.type) {
    case 'ImportSpecifier':
    case 'ImportDefaultSpecifier':
    case 'ImportNamespaceSpecifier':
    case 'TSImportEqualsDeclaration':
      return source.program;
    case 'VariableDeclarator': {
      const { kind } = source.parentOf(parent) as ES.VariableDeclaration;
      return parent.id === id ? nearest(kind === 'var' ? isFunction : isBlock) : undefined;
    }
    case 'FunctionDeclaration':
    case 'TSDeclareFunction':
    case 'ClassDeclaration':
    case 'TSInterfaceDeclaration':
    case 'TSTypeAliasDeclaration':
      return parent.id === id ? nearest(isBlock) : undefined;
    case 'FunctionExpression':
    case 'CatchClause':
      return id.type === 'BlockStatement' ? undefined : parent;
    case 'AssignmentPattern':
      return parent.left === id ? scopeOf(source, parent) : undefined;
    case 'Property':
      return parent.value === id ? scopeOf(source, parent) : undefined;
    case 'ObjectPattern':
    case 'ArrayPattern':
    case 'RestElement':
    case 'TSParameterProperty':
      return scopeOf(source, parent);
    default:
      return undefined;
  }
}

/** The expression or function behind a variable or a field that never changes. Otherwise the node itself. */
export function definitionOf(source: Source, given: ES.Node, steps = MAX_STEPS): ES.Node {
  const node = withoutTypes(given);
  const next = steps > 0 ? behind(source, node, steps - 1) : undefined;
  return next ? definitionOf(source, next, steps - 1) : node;
}

function behind(source: Source, node: ES.Node, steps: number): ES.Node | null | undefined {
  if (node.type === 'MemberExpression') {
    const object = definitionOf(source, node.object, steps);
    return object.type === 'ObjectExpression' ? propertyOf(object, nameOf(node) ?? '')?.value : undefined;
  }
  if (isCall(node)) return source.textOf(node.callee) === 'Object.freeze' ? node.arguments[0] : undefined;
  if (node.type !== 'Identifier') return undefined;
  const id = declarationOf(source, node, node.name);
  const parent = id && source.parentOf(id);
  if (parent?.type === 'FunctionDeclaration') return parent.id === id ? parent : undefined;
  if (parent?.type !== 'VariableDeclarator') return undefined;
  return changedDeclarations(source, node.name).has(id) ? undefined : parent.init;
}

function isWrittenTo(source: Source, node: ES.Node): boolean {
  const parent = source.parentOf(node);
  if (!parent) return false;
  if (parent.type === 'AssignmentExpression') return parent.left === node;
  if (parent.type === 'MemberExpression') return parent.object === node && isWrittenTo(source, parent);
  if (isCall(parent)) return source.textOf(parent.callee) === 'Object.assign' && parent.arguments[0] === node;
  return withoutTypes(parent) !== parent && isWrittenTo(source, parent);
}

/** Whether an object has a key. Undefined when this file does not show it. */
export function hasKey(source: Source, node: ES.Node, key: string, steps = MAX_STEPS): boolean | undefined {
  const value = definitionOf(source, node);
  if (isNullish(value)) return false;
  let parts: ES.Node[];
  if (value.type === 'ObjectExpression') {
    if (propertyOf(value, key)) return true;
    parts = value.properties.flatMap((each) => (each.type === 'SpreadElement' ? each.argument : []));
  } else if (value.type === 'ConditionalExpression') parts = [value.consequent, value.alternate];
  else if (value.type === 'LogicalExpression') parts = value.operator === '&&' ? [value.right] : childrenOf(value);
  else return undefined;

  const answers = parts.map((part) => (steps > 0 ? hasKey(source, part, key, steps - 1) : undefined));
  if (answers.every((answer) => answer === false)) return false;
  return value.type === 'ObjectExpression' && answers.includes(true) ? true : undefined;
}

/** The module and the dotted name that an expression was imported by. The default export has no name. */
export function importOf(
  source: Source,
  given: ES.Node,
  steps = MAX_STEPS,
): { specifier: string; name: string } | undefined {
  const node = definitionOf(source, given);
  const member = (from: ReturnType<typeof importOf>, name: string | undefined) =>
    from && name !== undefined ? { ...from, name: from.name === '' ? name : `${from.name}.${name}` } : undefined;
  const required = requiredBy(node);
  if (required !== undefined) return { specifier: required, name: '' };
  if (node.type === 'MemberExpression')
    return steps > 0 ? member(importOf(source, node.object, steps - 1), nameOf(node)) : undefined;

  const id = node.type === 'Identifier' ? declarationOf(source, node, node.name) : undefined;
  const [parent, holder, declarator] = id ? source.ancestorsOf(id) : [];
  if (holder?.type === 'ImportDeclaration') {
    const name = parent?.type === 'ImportSpecifier' ? source.textOf(parent.imported) : '';
    return { specifier: holder.source.value, name };
  }
  if (parent?.type === 'TSImportEqualsDeclaration' && parent.moduleReference.type === 'TSExternalModuleReference')
    return { specifier: parent.moduleReference.expression.value, name: '' };
  const whole = parent?.type === 'Property' && declarator?.type === 'VariableDeclarator' && declarator.init;
  return whole && steps > 0 ? member(importOf(source, whole, steps - 1), nameOf(parent)) : undefined;
}
