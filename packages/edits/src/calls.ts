// The call at a site, which need not be the spawner's own.
import type * as ES from 'oxc-parser';
import { definitionOf } from './bindings.js';
import { CannotEdit, type Draft } from './draft.js';
import { isCall, nameOf, withoutTypes, type Call } from './nodes.js';

/** The call as it is written. */
export function writtenCall(draft: Draft): Call {
  const call = withoutTypes(draft.node);
  if (!isCall(call)) throw new CannotEdit('It is not a call with arguments to add to.');
  if (isIndirect(draft, call) && !/^(?:call|apply)$/.test(methodOf(draft, call) ?? ''))
    throw new CannotEdit('Its spawner is handed to another function. Pass an arrow function that calls it.');
  return call;
}

/** The call with the arguments as the spawner gets them, which is how a repair counts them. */
export function callOf(draft: Draft): Call {
  const call = writtenCall(draft);
  const made = definitionOf(draft.source, call.callee);
  if (isCall(made) && nameOf(made.callee) === 'bind' && made.arguments.length > 1)
    throw new CannotEdit('Some of its arguments are bound elsewhere.');
  if (!isIndirect(draft, call)) return call;

  const [self, ...given] = call.arguments;
  const [list] = given;
  if (self?.type !== 'SpreadElement' && list) {
    if (methodOf(draft, call) === 'call') return { ...call, arguments: given };
    if (list.type === 'ArrayExpression' && list.elements.length > 0 && list.elements.every((each) => each !== null))
      return { ...call, arguments: list.elements, end: list.end };
  }
  throw new CannotEdit('Its arguments are not written out, so their positions are not known.');
}

/** As in `start.call(crew, task)` and `setTimeout(start, 0, task)`. A spawner may itself be a method named `call`. */
function isIndirect(draft: Draft, call: Call): boolean {
  const handedOver = call.arguments.some((argument) => isSpawner(draft, argument));
  return !isSpawner(draft, call.callee) && (handedOver || methodOf(draft, call) !== undefined);
}

/** The spawner's own method that is called, if any. */
function methodOf(draft: Draft, call: Call): string | undefined {
  const callee = withoutTypes(call.callee);
  return callee.type === 'MemberExpression' && isSpawner(draft, callee.object) ? nameOf(callee) : undefined;
}

function isSpawner({ source, site: { spawn, at } }: Draft, node: ES.Node): boolean {
  const isOwn = spawn?.start === at.start && spawn.end === at.end && !spawn.declared;
  return isOwn && source.textOf(withoutTypes(node)) === spawn.name;
}
