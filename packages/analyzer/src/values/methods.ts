// The results of the built-in methods of strings, lists, maps, promises and functions.
import type { Call, Literal, Member, Spread } from '../ir/nodes.js';
import { KEEPING, PICKING } from '../models/collections.js';
import { listOf, mapped } from './builtins.js';
import { spellAll, valuesOf, type Evaluation } from './context.js';
import { filtered } from './filters.js';
import { elementOf, flatten, slotsOf } from './lists.js';
import { elementsOf, namesOf } from './members.js';
import { constant, implied, isOpaque, isText, UNKNOWN } from './values.js';
import type { Frame, List, Slot, Value } from './values.js';

const SAME_TEXT = /^(?:toString|trim|trimStart|trimEnd|normalize|valueOf)$/;

const RESPELLING = /^(?:replace|replaceAll|toLowerCase|toUpperCase)$/;

interface MethodCall {
  call: Call;
  name: string;
  object: Slot;
  args: Slot[];
}

/** The result of a built-in method on one receiver, or undefined when the method is not one. */
export function callMethod(
  ev: Evaluation,
  receiver: Value,
  call: Call,
  callee: Member,
  frame: Frame,
): Value[] | undefined {
  const { name } = callee;
  const method = { call, name, object: { expr: callee.object, frame }, args: slotsOf(call.args, frame) };
  if (name === 'then')
    return valuesOf(ev, method.args[0]).flatMap((handler) =>
      handler.kind === 'function' ? ev.invoke(handler, [method.object], frame) : UNKNOWN,
    );
  if (name === 'catch' || name === 'finally' || name === 'bind') return [receiver];
  if (receiver.kind === 'list') return listMethod(ev, receiver, method);
  if (receiver.kind === 'label') return labelMethod(receiver, name);
  if (isText(receiver)) return textMethod(ev, receiver.value, method);
  // `path.normalize` and `lodash.map` are a package's functions, not a value's methods.
  if (receiver.kind === 'external' && !receiver.made && !receiver.name.startsWith('env.')) return undefined;
  if (name === 'map' && isOpaque(receiver) && method.args[0]) return [mapped(call, method.object, method.args[0])];
  if (receiver.kind !== 'open' && receiver.kind !== 'external') return undefined;
  if (SAME_TEXT.test(name) || KEEPING.has(name) || (receiver.kind === 'open' && RESPELLING.test(name)))
    return [receiver];
  return name === 'concat' ? listMethod(ev, { kind: 'list', items: [] }, method) : undefined;
}

/** History stays history when it is cut, reshaped or joined into text. */
function labelMethod(label: Value, name: string): Value[] {
  return SAME_TEXT.test(name) || KEEPING.has(name) || /^(?:map|flatMap|concat|join)$/.test(name) ? [label] : [];
}

function listMethod(ev: Evaluation, list: List, { call, name, object, args }: MethodCall): Value[] {
  const [first] = args;
  if (name === 'filter') return [filtered(ev, list, first)];
  if (KEEPING.has(name) || name === 'entries') return [list];
  if (PICKING.has(name)) return elementsOf(ev, list);
  switch (name) {
    case 'concat':
      return [{ kind: 'list', items: [object, ...args].map((slot) => spreadUnlessText(ev, slot)) }];
    case 'map':
    case 'flatMap':
      return first ? [mapped(call, object, first)] : [UNKNOWN];
    case 'join': {
      const separator = first ? valuesOf(ev, first).find(isText)?.value : ',';
      const whole = list.base ? [object] : flatten(ev, list.items);
      return spellAll(ev, whole).map((parts) => constant(parts.join(separator ?? ' '), call));
    }
    case 'get':
      return lookUp(ev, list, namesOf(valuesOf(ev, first)));
    case 'values': {
      const isMap = elementsOf(ev, list).some((element) => element.kind === 'list');
      const value = elementOf(elementOf(object.expr), implied<Literal>(call, { kind: 'literal', value: 1 }));
      return [isMap ? { kind: 'list', items: [{ expr: value, frame: object.frame }] } : listOf(object)];
    }
    default:
      return [UNKNOWN];
  }
}

function spreadUnlessText(ev: Evaluation, slot: Slot): Slot {
  if (valuesOf(ev, slot).every((value) => value.kind === 'constant')) return slot;
  return { expr: implied<Spread>(slot.expr, { kind: 'spread', value: slot.expr }), frame: slot.frame };
}

function lookUp(ev: Evaluation, map: List, wanted: string[] | undefined): Value[] {
  const found = elementsOf(ev, map).flatMap((pair) => {
    if (pair.kind !== 'list') return UNKNOWN;
    const keys = wanted && namesOf(valuesOf(ev, pair.items[0]));
    return keys && !keys.some((key) => wanted.includes(key)) ? [] : valuesOf(ev, pair.items[1]);
  });
  return found.length > 0 ? found : [UNKNOWN];
}

function textMethod(ev: Evaluation, text: string, { call, name, args }: MethodCall): Value[] {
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
