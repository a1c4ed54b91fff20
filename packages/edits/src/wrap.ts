// A child of this process starts inside withNextDepth(), so that what it does is judged at its level.
import type * as ES from 'oxc-parser';
import { writtenCall } from './calls.js';
import { callsRuntime, claimsIn, isMadeFor } from './claims.js';
import { CannotEdit, isIdentifier, type Draft } from './draft.js';
import { childrenOf, evaluatedWith, isFunction, isWithin } from './nodes.js';
import { spansWithin } from './spans.js';
import { overlap } from './text-edits.js';

/** `carry` puts the level into the call's arguments. */
export function wrapInNextDepth(draft: Draft, carry: (() => void) | undefined): void {
  const { source, config } = draft;
  const call = writtenCall(draft);
  const parts = evaluatedWith(call);
  const whole = wholeChainOf(draft, call);
  const isAsync = parts.some(({ type }) => type === 'AwaitExpression');
  if (
    parts.some(({ type }) => type === 'YieldExpression') ||
    call.callee.type === 'Super' ||
    (isAsync && !isAwaited(draft, whole))
  )
    throw new CannotEdit('It would not mean the same inside withNextDepth(). Move its await or yield to a line above.');

  const { key } = config.depth;
  const isFree = (word: string): boolean => spansWithin(source.mentionsOf(word), call).length === 0;
  const name = [key, 'childDepth'].find((word) => isIdentifier(word) && isFree(word)) ?? draft.declare('childDepth');
  draft.level = name;
  if (carry) attempt(draft, carry);
  // The claim is now that of withNextDepth(), and inside it the current level is the child's.
  const stated = [
    ...claimsIn(source, call),
    ...parts.flatMap((part) => (callsRuntime(source, part, 'currentDepth') ? (source.parentOf(part) ?? []) : [])),
  ];
  for (const node of stated.filter((each) => !draft.edits.some((edit) => overlap(edit, each)))) {
    const isLevel =
      callsRuntime(source, node, 'nextDepth') ||
      (node.type === 'BinaryExpression' && /\+\s*1$/.test(source.textOf(node)));
    if (!isLevel || !isMadeFor(source, node, call))
      throw new CannotEdit('Its level is worked out elsewhere. Take that from withNextDepth() around the call.');
    draft.replaceOperand(node, isWithin(node, call) ? name : `${draft.use('currentDepth')}() + 1`);
  }
  const isUsed = draft.edits.some(({ text }) => text.includes(name));
  const start = `${isAsync ? 'async ' : ''}(${isUsed ? name : ''})`;
  draft.surround(whole, (inner) => `${draft.use('withNextDepth')}(${start} => ${inner})`);
}

/** The runtime holds the child all the same where its arguments have no place for the level. */
function attempt(draft: Draft, carry: () => void): void {
  try {
    carry();
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error;
    draft.edits.length = 0;
  }
}

/** `a?.start()` may be skipped, and so may whatever is chained to it. */
function wholeChainOf({ source }: Draft, call: ES.Node): ES.Node {
  const parent = source.parentOf(call);
  if (parent?.type === 'ChainExpression') return parent;
  const isOptional = (node: ES.Node): boolean =>
    (node.type === 'CallExpression' && (node.optional || isOptional(node.callee))) ||
    (node.type === 'MemberExpression' && (node.optional || isOptional(node.object))) ||
    (node.type === 'TSNonNullExpression' && isOptional(node.expression));
  if (isOptional(call))
    throw new CannotEdit('It is in the middle of an optional chain. Give it a statement of its own.');
  return call;
}

/** There a promise of the result does as well as the result. */
function isAwaited({ source }: Draft, node: ES.Node): boolean {
  const around = source.ancestorsOf(node);
  if (around[0]?.type !== 'ReturnStatement') return /^(?:Await|ArrowFunction)Expression$/.test(around[0]?.type ?? '');
  // The call would come after the return, and so after a `finally` or a disposal, and out of reach of a `catch`.
  const disposes = (each: ES.Node): boolean => each.type === 'VariableDeclaration' && each.kind.endsWith('using');
  return !around
    .slice(0, around.findIndex(isFunction))
    .some((each) => each.type === 'TryStatement' || childrenOf(each).some(disposes));
}
