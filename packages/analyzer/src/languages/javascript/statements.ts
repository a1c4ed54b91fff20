// Control flow: which tests and calls lie on the way to each point, and which loops lie around it.
import type * as ES from 'oxc-parser';
import { member } from '../../ir/implied.js';
import { ITERATOR } from '../../ir/language.js';
import type { Builder } from './builder.js';
import { buildDeclaration, hoist } from './declarations.js';
import { assignTo, declarePattern } from './patterns.js';
import type { Expr, Loop, Path } from '../../ir/nodes.js';

export function buildStatements(b: Builder, nodes: ES.Node[]): void {
  hoist(b, nodes);
  for (const node of nodes) buildStatement(b, node);
}

function buildStatement(b: Builder, node: ES.Node): void {
  switch (node.type) {
    case 'ExpressionStatement': {
      const value = b.expression(node.expression);
      if (value.kind === 'call') b.at.path = value;
      if (value.kind === 'call' && isProcessExit(value.callee)) b.at.isReachable = false;
      return;
    }
    case 'BlockStatement':
      return b.inScope(() => b.statements(node.body));
    case 'IfStatement':
      return buildIf(b, node);
    case 'ReturnStatement':
      b.exit(node.argument ? b.expression(node.argument) : undefined);
      b.at.isReachable = false;
      return;
    case 'ThrowStatement':
      b.expression(node.argument);
      b.at.fn.throws = true;
      b.at.isReachable = false;
      return;
    case 'BreakStatement':
    case 'ContinueStatement':
      if (node.type === 'ContinueStatement')
        for (let { loop } = b.at; loop; loop = node.label ? loop.outer : undefined) loop.repeats = true;
      else if (!node.label && b.at.isReachable) b.at.breaks?.push(b.at.path);
      b.at.isReachable = false;
      return;
    case 'LabeledStatement':
      return void arm(b, node.body, b.at.path);
    case 'TryStatement':
      return buildTry(b, node);
    case 'SwitchStatement':
      return b.inScope(() => buildSwitch(b, node));
    case 'ForStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return b.inScope(() => buildLoop(b, node));
    case 'ForOfStatement':
    case 'ForInStatement':
      return b.inScope(() => buildIteration(b, node));
    case 'WithStatement':
      return b.statements([node.body]);
    default:
      return buildDeclaration(b, node);
  }
}

function isProcessExit(callee: Expr): boolean {
  return callee.kind === 'member' && callee.name === 'exit' && callee.object.kind === 'global';
}

function arm(b: Builder, node: ES.Node, path: Path | undefined): Path | undefined | null {
  return b.branch(node.end, path, () => b.statements([node]));
}

/** An `else if` chain is walked in a loop, so a long one is not deep. */
function buildIf(b: Builder, first: ES.IfStatement): void {
  const before = b.at.path;
  const tails = [];
  let node: ES.Statement | null = first;
  for (; node?.type === 'IfStatement'; node = node.alternate) {
    const test = b.expression(node.test);
    tails.push(arm(b, node.consequent, b.test(test, true)));
    b.at.path = b.test(test, false);
  }
  tails.push(node ? arm(b, node, b.at.path) : b.at.path);
  b.at.path = before;
  b.join(tails);
}

function buildTry(b: Builder, { block, handler, finalizer }: ES.TryStatement): void {
  const tails = [arm(b, block, b.at.path)];
  if (handler) {
    b.inScope(() => {
      declarePattern(b, handler.param);
      if (handler.param) assignTo(b, handler.param, b.operation(handler.param, 'catch', []), 0);
      tails.push(arm(b, handler.body, b.at.path));
    });
  }
  if (finalizer) arm(b, finalizer, b.at.path);
  b.join(tails);
}

function buildSwitch(b: Builder, node: ES.SwitchStatement): void {
  const subject = b.hold(b.expression(node.discriminant));
  for (const { consequent } of node.cases) hoist(b, consequent);
  const before = b.at.path;
  let unmatched = before;
  const matches = node.cases.map((item) => {
    if (!item.test) return undefined;
    const test = b.operation(item.test, '===', [b.ref(node, subject), b.expression(item.test)]);
    const matched = b.test(test, true, unmatched);
    unmatched = b.test(test, false, unmatched);
    return matched;
  });
  const breaks = matches.includes(undefined) ? [] : [unmatched];
  let fallsFrom: Path | undefined | null = null;
  for (const [position, item] of node.cases.entries()) {
    const matched = matches[position] ?? unmatched;
    const entered: Path | undefined =
      fallsFrom === null ? matched : { kind: 'join', arms: [matched, fallsFrom], path: before };
    fallsFrom = b.branch(item.end, entered, () => {
      b.at.breaks = breaks;
      b.statements(item.consequent);
    });
  }
  b.join([...breaks, fallsFrom]);
}

function buildLoop(b: Builder, node: ES.ForStatement | ES.WhileStatement | ES.DoWhileStatement): void {
  const { init, update } = node.type === 'ForStatement' ? node : { init: null, update: null };
  if (init?.type === 'VariableDeclaration') b.statements([init]);
  else if (init) b.expression(init);
  const loop: Loop = { start: init?.end ?? node.start, end: node.end, outer: b.at.loop, counter: counterOf(b, update) };
  b.branch(node.end, b.at.path, () => {
    Object.assign(b.at, { loop, breaks: undefined });
    const test = node.test && b.expression(node.test);
    const tail = arm(b, node.body, test && node.type !== 'DoWhileStatement' ? b.test(test, true) : b.at.path);
    loop.repeats ||= tail !== null;
    if (update) b.expression(update);
  });
}

function counterOf(b: Builder, update: ES.Expression | null): Loop['counter'] {
  let target: ES.Node | undefined;
  let step = 1;
  if (update?.type === 'UpdateExpression') target = update.argument;
  else if (update?.type === 'AssignmentExpression' && update.right.type === 'Literal') {
    target = update.left;
    step = Number(update.right.value);
  } else return undefined;
  const binding = target.type === 'Identifier' ? b.lookup(target.name) : undefined;
  const from = binding?.assignments.at(-1)?.value;
  const sign = { '+': 1, '-': -1 }[update.operator.charAt(0)];
  return binding && from && sign && step ? { binding, from, step: sign * step } : undefined;
}

function buildIteration(b: Builder, node: ES.ForOfStatement | ES.ForInStatement): void {
  const over = b.expression(node.right);
  const element =
    node.type === 'ForOfStatement' ? b.index(node.right, over) : b.template(node.left, [b.unknown(node.left)]);
  if (node.type === 'ForOfStatement') b.at.fn.reads.push(member(over, ITERATOR));
  const target = node.left.type === 'VariableDeclaration' ? node.left.declarations[0]?.id : node.left;
  if (target !== node.left) declarePattern(b, target);
  b.branch(node.end, b.at.path, () => {
    const loop: Loop = { start: node.start, end: node.end, outer: b.at.loop, over };
    Object.assign(b.at, { loop, breaks: undefined });
    if (target) assignTo(b, target, element, node.right.end);
    b.statements([node.body]);
    loop.repeats ||= b.at.isReachable;
  });
}
