// Questions about one node that need no file around it.
import { visitorKeys } from 'oxc-parser';
import type * as ES from 'oxc-parser';

export type Call = ES.CallExpression | ES.NewExpression;

export function childrenOf(node: ES.Node): ES.Node[] {
  const fields = node as unknown as Record<string, ES.Node | (ES.Node | null)[] | null | undefined>;
  const children: ES.Node[] = [];
  for (const key of visitorKeys[node.type] ?? []) {
    const field = fields[key];
    for (const child of Array.isArray(field) ? field : [field]) if (child) children.push(child);
  }
  return children;
}

/** A node and what is evaluated with it, which leaves out the bodies of functions. */
export function evaluatedWith(root: ES.Node): ES.Node[] {
  const nodes = [root];
  for (const node of nodes) if (!isFunction(node)) for (const child of childrenOf(node)) nodes.push(child);
  return nodes;
}

export function withoutTypes(node: ES.Node): ES.Node {
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSTypeAssertion':
    case 'TSNonNullExpression':
    case 'ChainExpression':
      return withoutTypes(node.expression);
    default:
      return node;
  }
}

export const isWithin = (inner: ES.Span, outer: ES.Span): boolean =>
  outer.start <= inner.start && inner.end <= outer.end;

export const isCall = (node: ES.Node): node is Call => node.type === 'CallExpression' || node.type === 'NewExpression';

export function isFunction(node: ES.Node): node is ES.Function | ES.ArrowFunctionExpression {
  return ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'].includes(node.type);
}

export function isString(node: ES.Node | undefined): node is ES.StringLiteral {
  return node?.type === 'Literal' && typeof node.value === 'string';
}

/** Whether its syntax alone shows that it is text. */
export function isText(node: ES.Node): boolean {
  if (node.type === 'BinaryExpression') return node.operator === '+' && (isText(node.left) || isText(node.right));
  return isString(node) || node.type === 'TemplateLiteral';
}

export function isNullish(node: ES.Node): boolean {
  if (node.type === 'UnaryExpression') return node.operator === 'void';
  return node.type === 'Identifier' ? node.name === 'undefined' : node.type === 'Literal' && node.raw === 'null';
}

/** Whether it can be written twice with no second effect. */
export function isRepeatable(given: ES.Node): boolean {
  const node = withoutTypes(given);
  if (node.type === 'MemberExpression') return isRepeatable(node.object) && isRepeatable(node.property);
  return ['Identifier', 'PrivateIdentifier', 'ThisExpression', 'Literal'].includes(node.type);
}

/** The name of a property, of the member that is read, or of an identifier. */
export function nameOf(node: ES.Node): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type !== 'Property' && node.type !== 'MemberExpression') return undefined;
  const key = node.type === 'Property' ? node.key : node.property;
  return isString(key) ? key.value : node.computed ? undefined : nameOf(key);
}

export function propertyOf(object: ES.ObjectExpression, key: string): ES.ObjectProperty | undefined {
  return object.properties.findLast((each): each is ES.ObjectProperty => nameOf(each) === key);
}

/** The module that a `require()` call names. */
export function requiredBy(given: ES.Node | null | undefined): string | undefined {
  const node = given && withoutTypes(given);
  if (node?.type !== 'CallExpression' || node.callee.type !== 'Identifier') return undefined;
  const [specifier] = node.arguments;
  return node.callee.name === 'require' && isString(specifier) ? specifier.value : undefined;
}
