// What the code around a spawn notes about its child, for the child's code to look up.
import type { Activation, Invocation } from '../graph/tokens.js';
import type { Call } from '../ir/nodes.js';
import { calleeName, nameOf, stemsFrom } from '../ir/queries.js';
import { MAX_NEARBY_CALLS } from '../limits.js';
import type { Evaluator } from '../values/evaluator.js';
import { constant, isOpaque } from '../values/values.js';
import type { Fact } from './roles.js';

const receiverName = ({ callee }: Call): string => (callee.kind === 'member' ? nameOf(callee.object) : '');

export function marksAround(ev: Evaluator, { call, activation }: Invocation): Fact[] {
  return [...idsKept(call), ...storesAround(ev, activation, MAX_NEARBY_CALLS)];
}

/** A set or a map that gets the child's id has it when the child asks. */
function idsKept(spawn: Call): Fact[] {
  return spawn.fn.calls.flatMap((call) => {
    const [id] = /^(?:add|set)$/.test(calleeName(call)) ? call.args : [];
    const isKept = id !== undefined && stemsFrom(id, (expr) => expr === spawn);
    return isKept ? { name: `${receiverName(call)}.has()`, kind: 'constant', values: [constant(true)] } : [];
  });
}

/** `AsyncLocalStorage.run(value, () => spawn())`. */
function storesAround(ev: Evaluator, activation: Activation, steps: number): Fact[] {
  if (steps === 0 || activation.fn.into?.kind !== 'call') return [];
  return ev.frames.callersOf(activation).flatMap(({ site, from, kind }): Fact | Fact[] => {
    const [store] = site.kind === 'call' && kind === 'callback' && calleeName(site) === 'run' ? site.args : [];
    const values = store ? ev.evaluate(store, ev.frames.closed(from)) : [];
    if (site.kind !== 'call' || values.length === 0 || values.some(isOpaque)) return storesAround(ev, from, steps - 1);
    return { name: `${receiverName(site)}.getStore()`, kind: 'constant', values };
  });
}
