// The methods that build text, and those that leave a value what it is. The models in the language do the rest.
import type { Call, Member } from '../ir/nodes.js';
import type { Evaluator } from './evaluator.js';
import type { Frame } from './frames.js';
import { elementsOf } from './members.js';
import { isToolName } from './operators.js';
import { flatten, slotsOf, spellAll, valuesOf } from './slots.js';
import { hasHole } from './texts.js';
import { ABSENT, constant, isText, UNKNOWN, type List, type Slot, type Value } from './values.js';

const SAME_TEXT = /^(?:toString|trim|trimStart|trimEnd|normalize|valueOf)$/;
const RESPELLING = /^(?:replace|replaceAll|toLowerCase|toUpperCase)$/;
/** Their result holds some or all of the receiver's elements, and no others. */
const KEEPING = /^(?:filter|slice|splice|sort|toSorted|reverse|toReversed|flat)$/;

const OTHER = /^(?:bind|find|map|flatMap|concat|join|includes|has)$/;

export const isValueMethod = (name: string): boolean =>
  [SAME_TEXT, RESPELLING, KEEPING, OTHER].some((names) => names.test(name));

/** The result of a method on one receiver, or undefined when it is none of these. */
export function callMethod(
  ev: Evaluator,
  receiver: Value,
  call: Call,
  { name }: Member,
  frame: Frame,
): Value[] | undefined {
  const args = slotsOf(call.args, frame);
  if (name === 'bind') return [receiver];
  switch (receiver.kind) {
    case 'list':
      return listMethod(ev, receiver, call, name, args);
    case 'label':
      // History stays history when it is cut, reshaped or joined into text.
      if (/^(?:map|flatMap|concat)$/.test(name)) return [receiver];
      return SAME_TEXT.test(name) || KEEPING.test(name) || name === 'join' ? [receiver] : [];
    case 'constant':
      if (isText(receiver)) return textMethod(ev, receiver.value, call, name, args);
      return name === 'toString' ? [constant(String(receiver.value), call)] : undefined;
    case 'open':
      return SAME_TEXT.test(name) || KEEPING.test(name) || RESPELLING.test(name) ? [receiver] : undefined;
    case 'external': {
      if (receiver.module === 'process' && receiver.name.startsWith('argv'))
        return name === 'includes'
          ? ev.given(valuesOf(ev, args[0]).find(isText)?.value ?? '')
          : name === 'slice'
            ? [receiver]
            : undefined;
      // `path.normalize` and `lodash.filter` are a package's functions, not a value's methods.
      const isValue = receiver.made !== undefined || receiver.name.startsWith('env.');
      return isValue && (SAME_TEXT.test(name) || KEEPING.test(name)) ? [receiver] : undefined;
    }
    default:
      return undefined;
  }
}

function listMethod(ev: Evaluator, list: List, call: Call, name: string, [first]: Slot[]): Value[] | undefined {
  if (name === 'join') {
    const separator = first ? valuesOf(ev, first).find(isText)?.value : ',';
    return spellAll(ev, flatten(ev, list.items)).map((parts) => constant(parts.join(separator ?? ' '), call));
  }
  if ((name === 'filter' || name === 'find') && first) {
    const items = flatten(ev, list.items).filter(
      (item) => item.expr.kind === 'spread' || ev.passes(call, first.frame, item),
    );
    const kept: List = { kind: 'list', items, isChanged: true };
    return name === 'find' ? [...elementsOf(ev, kept), ABSENT] : [kept];
  }
  if (name !== 'includes' && name !== 'has') return undefined;
  const [wanted, other] = valuesOf(ev, first);
  const held = flatten(ev, list.items).map((item) => (item.expr.kind === 'spread' ? [UNKNOWN] : valuesOf(ev, item)));
  if (held.some((values) => isToolName(ev, values, valuesOf(ev, first)))) return [constant(true, call)];
  const isKnown = (value: Value | undefined): boolean => value?.kind === 'constant' && !hasHole(String(value.value));
  if (
    other ||
    wanted?.kind !== 'constant' ||
    (list.isChanged && list.token) ||
    ![[wanted], ...held].every(([only, more]) => isKnown(only) && !more)
  )
    return [UNKNOWN];
  return [
    constant(
      held.some(([value]) => value?.kind === 'constant' && value.value === wanted.value),
      call,
    ),
  ];
}

function textMethod(ev: Evaluator, text: string, call: Call, name: string, args: Slot[]): Value[] {
  if (SAME_TEXT.test(name)) return [constant(text, call)];
  if (name === 'concat') return spellAll(ev, args).map((parts) => constant(text + parts.join(''), call));
  if (name === 'toLowerCase' || name === 'toUpperCase') return [constant(text[name](), call)];
  if (name !== 'replace' && name !== 'replaceAll') return [UNKNOWN];
  const pattern = valuesOf(ev, args[0]).find(isText);
  if (pattern)
    return spellAll(ev, args.slice(1, 2)).map(([part = '']) =>
      constant(
        text[name](pattern.value, () => part),
        call,
      ),
    );
  // A pattern may rename a file, but a prompt with blanks filled in is still that prompt.
  return [/\s/.test(text) ? constant(text, call) : UNKNOWN];
}
