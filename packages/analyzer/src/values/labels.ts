// What names say about values that cannot be computed.
import type { Global, Member, Ref } from '../ir/nodes.js';
import type { Evaluator } from './evaluator.js';
import { valuesOf } from './slots.js';
import { isNullish, isOpaque, type Label, type Value } from './values.js';

const HISTORY =
  /(?:(?:conversation|chat|message|dialog(?:ue)?|session)_?(?:history|transcript)|(?:conversation|chat)_?(?:log|messages)|(?:previous|prior|past|history)_?(?:messages|turns))$/i;
const MAYBE_HISTORY = /^[#_]?(?:(?:full|parent|recent)_?)?(?:history|conversation)$/i;
const MAY_BE_LABELLED = /(?:history|transcript|log|messages|turns|conversation|dir|temp)$/i;
const CONVERSATION = /(?:conversation|chat|session|thread)$/i;
const HANDLER = /^(?:execute|handler|func)$/;
const TEMP = /^(?:tempDir|TMPDIR|RUNNER_TEMP)$/;

export function labelByName(ev: Evaluator, expr: Ref | Member | Global, values: Value[]): Label | undefined {
  const name = expr.kind === 'ref' ? expr.binding.name : expr.name;
  if (!MAY_BE_LABELLED.test(name)) return undefined;
  if (expr.kind === 'member' && TEMP.test(name) && values.every(isOpaque)) {
    return { kind: 'label', label: 'temp', name, origin: expr };
  }
  const isMessages = expr.kind === 'member' && name === 'messages';
  const isNamed = HISTORY.test(name) || (isMessages && (holdsConversation(expr) || values.some(isGraphState)));
  const isHistory = isNamed
    ? values.some(mayBeList)
    : MAYBE_HISTORY.test(name) && values.some((value) => mayBeMessages(ev, value));
  return isHistory ? { kind: 'label', label: 'history', name, origin: expr } : undefined;
}

export const isHistoryName = (name: string): boolean => HISTORY.test(name);

/** `session.messages`, or the `messages` that a framework hands to a tool's handler after its input. */
function holdsConversation({ object }: Member): boolean {
  if (object.kind === 'member' || object.kind === 'global')
    return CONVERSATION.test(object.name) || object.name === 'state';
  if (object.kind !== 'ref') return false;
  let { binding } = object;
  let source = binding.assignments[0]?.value;
  if (binding.name === '' && source?.kind === 'ref') source = (binding = source.binding).assignments[0]?.value;
  const { fn } = binding;
  return CONVERSATION.test(binding.name) || (HANDLER.test(fn.name) && source?.kind === 'param' && source.index > 0);
}

function isGraphState(value: Value): boolean {
  return value.kind === 'external' && value.name.startsWith('getCurrentTaskInput()');
}

function mayBeList(value: Value): boolean {
  return value.kind === 'list' || isOpaque(value) || isNullish(value);
}

/** A bare "history" may be of prices or of commits, so what it visibly holds must look like messages. */
function mayBeMessages(ev: Evaluator, value: Value): boolean {
  if (value.kind !== 'list') return isOpaque(value);
  return value.items.every((item) =>
    valuesOf(ev, item).some((element) =>
      element.kind === 'object' ? element.parts.some(({ key }) => key === 'role') : mayBeList(element),
    ),
  );
}
