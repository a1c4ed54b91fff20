// Puts the depth in the first of a framework's carriers that the code has a place for.
import { FRAMEWORKS, type Carrier, type Repair } from '@subagent-doctrine/analyzer';
import type * as ES from 'oxc-parser';
import { declarationOf, definitionOf, hasKey } from './bindings.js';
import { callOf } from './calls.js';
import { argumentAt, changeArgument, changeValue } from './change.js';
import { CannotEdit, type Draft } from './draft.js';
import { isCall, isFunction, isText, propertyOf, withoutTypes } from './nodes.js';
import { majorVersionOf } from './packages.js';
import { depthLine } from './prompts.js';

export function carryInFramework(
  draft: Draft,
  { framework, form, carriers }: Extract<Repair, { kind: 'framework' }>,
): void {
  const adapter = FRAMEWORKS.find(({ name }) => name === framework)?.adapter;
  const adapt = (inner: string): string => `${draft.use('withDoctrine', `adapters/${adapter}`)}(${inner})`;
  const { node } = draft;
  const isDone = carriers.some((carrier) => {
    if (carrier.kind === 'context') return carryInContext(draft, carrier);
    if (carrier.kind === 'text') return carryInText(draft, carrier, form === 'run');
    // Without the call that takes a definition, the definition itself is all there is to edit.
    if (!isCall(node)) return false;
    if (carrier.path) changeArgument(draft, callOf(draft), 0, carrier.path, { create: () => adapt(''), derive: adapt });
    else draft.surround(node, adapt);
    return true;
  });
  if (isDone) return;
  throw new CannotEdit(
    adapter === undefined
      ? 'No text of its prompt is in view here. Add the line where that is written.'
      : "Its input is not text, and its options have no free place. Wrap its tool in the adapter's withDoctrine().",
  );
}

function carryInContext(draft: Draft, carrier: Extract<Carrier, { kind: 'context' }>): boolean {
  const { source, config } = draft;
  const { argument, name, isCopied, below = {} } = carrier;
  const call = callOf(draft);
  const isGone = Object.entries(below).some(([library, major]) => majorVersionOf(source.file, library) >= major);
  const options = argumentAt(call, argument);
  const literal = options && withoutTypes(options);
  // A context that exists may be an instance, or be shared so that tools can change it. A copy would be neither.
  const isFree =
    !options ||
    hasKey(source, options, name) === false ||
    (literal?.type === 'ObjectExpression' && propertyOf(literal, name)?.value.type === 'ObjectExpression');
  if (isGone || !(isFree || isCopied)) return false;
  const depth = draft.nextDepth();
  changeArgument(draft, call, argument, [name, config.depth.key], { create: () => depth });
  return true;
}

/** A definition is made once, however often its child runs, so it claims no spawn. */
function carryInText(draft: Draft, carrier: Extract<Carrier, { kind: 'text' }>, claims: boolean): boolean {
  const { source } = draft;
  const { argument, path, creates, losesTo } = carrier;
  const node = isCall(withoutTypes(draft.node)) ? callOf(draft) : withoutTypes(draft.node);
  let text = isCall(node) ? argumentAt(node, argument) : node;
  for (const key of path) {
    if (!text) break;
    // What is out of view may hold a value that is no text, or one that the framework prefers.
    if ((losesTo !== undefined && hasKey(source, text, losesTo) !== false) || hasKey(source, text, key) === undefined)
      return false;
    const object = definitionOf(source, text);
    text = object.type === 'ObjectExpression' ? propertyOf(object, key)?.value : undefined;
  }
  if (text ? !mayBeText(draft, text) : !creates) return false;
  const line = depthLine(draft, claims ? draft.nextDepth() : draft.unclaimedDepth());
  if (isCall(node)) changeArgument(draft, node, argument, path, line);
  else changeValue(draft, node, path, line);
  return true;
}

/** These frameworks also take a list or a stream of messages in place of the text. */
function mayBeText({ source }: Draft, node: ES.Node): boolean {
  const value = definitionOf(source, node);
  if (isText(value)) return true;
  const made = isCall(value) ? definitionOf(source, value.callee) : undefined;
  if (
    value.type === 'ArrayExpression' ||
    value.type === 'ObjectExpression' ||
    value.type === 'NewExpression' ||
    isFunction(value) ||
    (made && isFunction(made) && made.generator)
  )
    return false;
  // A declaration's span takes in its type.
  const declared = value.type === 'Identifier' ? declarationOf(source, value, value.name) : undefined;
  const spelling = source.textOf(node) + (declared ? source.textOf(declared) : '');
  return !/messages|items|history|state|stream|queue|iter|\[\]|Array</i.test(spelling);
}
