import type * as ES from 'oxc-parser';
import { member } from '../../ir/implied.js';
import { ITERATOR } from '../../ir/language.js';
import type { Expr, Template } from '../../ir/nodes.js';
import type { Builder } from './builder.js';
import { buildArguments, buildCall, buildImport } from './calls.js';
import { buildClass, buildSuper } from './classes.js';
import { addProperty, argumentsObject, functionExpression } from './functions.js';
import { buildElement } from './jsx.js';
import { assignTo, isModuleExports } from './patterns.js';
import { cast } from './types.js';

export function buildExpression(b: Builder, node: ES.Node, name: string): Expr {
  switch (node.type) {
    case 'Identifier': {
      const binding = b.lookup(node.name);
      if (binding) return b.ref(node, binding);
      if (node.name === 'exports') return b.ref(node, b.commonjs());
      if (node.name === 'arguments') return argumentsObject(b, node);
      if (node.name === 'NaN' || node.name === 'Infinity') return b.literal(node, Number(node.name));
      return node.name === 'undefined' ? b.literal(node, undefined) : b.global(node, node.name);
    }
    case 'Literal':
      return 'regex' in node || 'bigint' in node ? b.template(node, [b.unknown(node)]) : b.literal(node, node.value);
    case 'MemberExpression': {
      if (isModuleExports(b, node)) return b.ref(node, b.commonjs());
      const object = b.expression(node.object);
      const key = b.key(node.property, node.computed);
      if (typeof key !== 'string') return b.index(node, object, key);
      return /^\d/.test(key) ? b.index(node, object, b.literal(node, Number(key))) : b.member(node, object, key);
    }
    case 'CallExpression':
      return buildCall(b, node);
    case 'NewExpression':
      return b.call(node, b.expression(node.callee), buildArguments(b, node), 'new');
    case 'TaggedTemplateExpression':
      return b.call(node, b.expression(node.tag), [buildTemplate(b, node.quasi)], 'tag');
    case 'ImportExpression':
      return buildImport(b, node, node.source);
    case 'TemplateLiteral':
      return node.expressions.length > 0 ? buildTemplate(b, node) : b.literal(node, node.quasis[0]?.value.cooked);
    case 'ObjectExpression':
      return buildObject(b, node);
    case 'ArrayExpression':
      return b.array(
        node,
        node.elements.map((item) => (item ? b.expression(item) : b.literal(node, undefined))),
      );
    case 'SpreadElement': {
      const list = b.expression(node.argument);
      b.at.fn.reads.push(member(list, ITERATOR));
      return b.spread(node, list);
    }
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      return functionExpression(b, node, name);
    case 'ClassExpression':
      return buildClass(b, node, name);
    case 'ThisExpression':
      return b.this(node);
    case 'Super':
      return buildSuper(b, node);
    case 'BinaryExpression':
      return buildBinary(b, node);
    case 'LogicalExpression':
      return buildLogical(b, node);
    case 'ConditionalExpression': {
      const test = b.expression(node.test);
      const tails: Tail[] = [];
      const arms = [when(b, test, true, node.consequent, tails), when(b, test, false, node.alternate, tails)];
      // A call in an arm may be a guard.
      if (tails.some((tail) => tail?.kind === 'call')) b.join(tails);
      return b.operation(node, '?:', [test, ...arms]);
    }
    case 'UnaryExpression':
      if (node.operator !== 'delete') return b.operation(node, node.operator, [b.expression(node.argument)]);
      assignTo(b, node.argument, b.literal(node, undefined), node.end);
      return b.unknown(node);
    case 'UpdateExpression': {
      const before = b.expression(node.argument);
      assignTo(b, node.argument, b.operation(node, node.operator, []), node.end);
      return b.operation(node, node.prefix ? `${node.operator}x` : `x${node.operator}`, [before]);
    }
    case 'AssignmentExpression':
      return buildAssignment(b, node);
    case 'SequenceExpression':
      return node.expressions.map((item) => b.expression(item)).at(-1) ?? b.unknown(node);
    case 'YieldExpression':
      if (node.argument && b.at.yields) {
        const value = b.expression(node.argument);
        b.store(node, b.ref(node, b.at.yields), b.unknown(node), node.delegate ? b.index(node, value) : value);
      }
      return b.unknown(node);
    case 'AwaitExpression':
      return b.expression(node.argument);
    case 'MetaProperty':
      return b.global(node, `${node.meta.name}.${node.property.name}`);
    case 'JSXElement':
    case 'JSXFragment':
      return buildElement(b, node);
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSTypeAssertion':
      return cast(b, b.expression(node.expression, name), node.typeAnnotation);
    case 'ChainExpression':
    case 'JSXExpressionContainer':
    case 'JSXSpreadChild':
    case 'TSNonNullExpression':
    case 'TSInstantiationExpression':
      return b.expression(node.expression, name);
    default:
      return b.unknown(node);
  }
}

function buildTemplate(b: Builder, node: ES.TemplateLiteral): Template {
  const parts = node.quasis.flatMap((quasi, position) => {
    const text = b.literal(quasi, quasi.value.cooked ?? quasi.value.raw);
    const next = node.expressions[position];
    return next ? [text, b.expression(next)] : [text];
  });
  return b.template(node, parts);
}

function buildObject(b: Builder, node: ES.ObjectExpression): Expr {
  const object = b.object(node);
  for (const item of node.properties) {
    if (item.type === 'SpreadElement') b.addEntry(object, undefined, b.expression(item.argument));
    else addProperty(b, object, item, (name) => b.expression(item.value, name));
  }
  return object;
}

/** `a + b + c` becomes one operation, so a long concatenation is not deep. */
function buildBinary(b: Builder, node: ES.BinaryExpression | ES.PrivateInExpression): Expr {
  const operands: ES.Node[] = [node.right];
  let left: ES.Node = node.left;
  while (node.operator === '+' && left.type === 'BinaryExpression' && left.operator === '+') {
    operands.push(left.right);
    left = left.left;
  }
  operands.push(left);
  return b.operation(
    node,
    node.operator,
    operands.reverse().map((operand) => b.expression(operand)),
  );
}

function buildLogical(b: Builder, node: ES.LogicalExpression): Expr {
  const left = b.expression(node.left);
  const right = when(b, node.operator === '??' ? undefined : left, node.operator === '&&', node.right);
  return b.operation(node, node.operator, [left, right]);
}

type Tail = ReturnType<Builder['branch']>;

function when(b: Builder, test: Expr | undefined, holds: boolean, node: ES.Node, tails: Tail[] = []): Expr {
  let value!: Expr;
  tails.push(b.branch(node.end, test ? b.test(test, holds) : b.at.path, () => (value = b.expression(node))));
  return value;
}

function buildAssignment(b: Builder, node: ES.AssignmentExpression): Expr {
  const { left } = node;
  const last = left.type === 'MemberExpression' && !left.computed ? left.property : left;
  const name = last.type === 'Identifier' && last.name !== 'exports' ? last.name : '';
  const right = b.expression(node.right, name);
  const value =
    node.operator === '=' ? right : b.operation(node, node.operator.slice(0, -1), [b.expression(left), right]);
  const held = b.hold(value);
  assignTo(b, left, b.ref(value, held), node.end);
  return b.ref(node, held);
}
