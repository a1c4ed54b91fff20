// Type annotations. A name in one is not a use, so it does not keep an import alive.
import type * as ES from 'oxc-parser';
import { member } from '../../ir/implied.js';
import type { Expr, Type } from '../../ir/nodes.js';
import type { Builder } from './builder.js';

const STRING: Type = { kind: 'string' };
const SCALAR: Type = { kind: 'scalar' };
/** They stand for their first argument, or for a part of it. */
const TRANSPARENT = /^(?:Promise|Awaited|Readonly|Partial|Required|NonNullable|Pick|Omit)$/;
/** Their last argument is what they hold. */
const COLLECTION = /^(?:(?:Readonly|Weak)?(?:Array|Set|Map)|Record|(?:Async)?Iterable)$/;

export function annotationOf(b: Builder, node: { typeAnnotation?: ES.TSTypeAnnotation | null }): Type | undefined {
  return typeOf(b, node.typeAnnotation?.typeAnnotation);
}

export function typeOf(b: Builder, node: ES.TSType | undefined): Type | undefined {
  switch (node?.type) {
    case 'TSStringKeyword':
    case 'TSTemplateLiteralType':
      return STRING;
    case 'TSNumberKeyword':
    case 'TSBooleanKeyword':
    case 'TSVoidKeyword':
    case 'TSTypePredicate':
      return SCALAR;
    case 'TSUnionType':
    case 'TSIntersectionType': {
      const arms = node.types.filter(({ type }) => type !== 'TSUndefinedKeyword' && type !== 'TSNullKeyword');
      const types = arms.map((arm) => typeOf(b, arm));
      return types.every((type) => type === types[0]) ? types[0] : union(types);
    }
    case 'TSArrayType':
      return collection(typeOf(b, node.elementType));
    case 'TSTypeOperator':
      return node.operator === 'readonly' ? typeOf(b, node.typeAnnotation) : undefined;
    case 'TSTypeLiteral':
      return shapeOf(b, node.members);
    case 'TSTypeReference': {
      const name = node.typeName.type === 'Identifier' && !b.lookup(node.typeName.name) ? node.typeName.name : '';
      const args = node.typeArguments?.params;
      if (TRANSPARENT.test(name)) return typeOf(b, args?.[0]);
      return COLLECTION.test(name) ? collection(typeOf(b, args?.at(-1))) : namedType(b, node.typeName);
    }
    default:
      return undefined;
  }
}

export function namedType(b: Builder, node: ES.Node): Type | undefined {
  if (node.type === 'TSQualifiedName' || node.type === 'MemberExpression') {
    const [left, right] = node.type === 'TSQualifiedName' ? [node.left, node.right] : [node.object, node.property];
    const owner = namedType(b, left);
    return owner?.kind === 'name' ? { kind: 'name', name: member(owner.name, b.source(right)) } : undefined;
  }
  const binding = node.type === 'Identifier' ? b.lookup(node.name) : undefined;
  if (!binding) return undefined;
  const name = b.ref(node, binding);
  binding.refs.pop();
  return { kind: 'name', name };
}

export function declareType(b: Builder, node: ES.TSInterfaceDeclaration | ES.TSTypeAliasDeclaration): void {
  const binding = b.declare(node.id.name);
  const parts =
    node.type === 'TSTypeAliasDeclaration'
      ? [typeOf(b, node.typeAnnotation)]
      : [shapeOf(b, node.body.body), ...node.extends.map(({ expression }) => namedType(b, expression))];
  binding.declares = union([binding.declares, ...parts]);
}

export function cast(b: Builder, expr: Expr, node: ES.TSType | undefined): Expr {
  const type = typeOf(b, node);
  if (type && type !== STRING && type !== SCALAR) b.file.casts.set(expr, type);
  return expr;
}

function shapeOf(b: Builder, signatures: ES.TSSignature[]): Type {
  const members = new Map<string, Type>();
  for (const item of signatures) {
    const type = item.type === 'TSPropertySignature' ? annotationOf(b, item) : undefined;
    if (type && type !== STRING && type !== SCALAR && 'key' in item) members.set(b.source(item.key), type);
  }
  return { kind: 'shape', members };
}

const union = (types: (Type | undefined)[]): Type => ({ kind: 'union', arms: types.filter((type) => !!type) });
const collection = (element: Type | undefined): Type | undefined => element && { kind: 'collection', element };
