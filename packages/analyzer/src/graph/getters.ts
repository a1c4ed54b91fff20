import { functionAround, type Call, type Fn } from '../ir/nodes.js';
import { lineage } from './classes.js';
import type { Evaluation } from '../values/context.js';
import { NO_CALLERS, type Edge } from './trace.js';
import { implied, type Value } from '../values/values.js';

/** Reading a getter calls it. */
export function readsOfGetter(ev: Evaluation, getter: Fn): Edge[] {
  const hasIt = (value: Value): boolean => {
    if (value.kind === 'object') return value.entries.some((entry) => entry.value === getter);
    return (
      (value.kind === 'instance' || value.kind === 'class') &&
      lineage(ev, value.node).some((node) => node === getter.owner)
    );
  };
  return ev.codebase.mentionsOf(getter.name).flatMap((read): Edge | [] => {
    if (read.kind !== 'member' || !ev.evaluate(read.object, ev.base).some(hasIt)) return [];
    const step = { fn: functionAround(read), path: undefined, loop: undefined };
    const site = implied<Call>(read, {
      kind: 'call',
      callee: read,
      args: [],
      form: 'call',
      stores: undefined,
      ...step,
    });
    return { site, target: getter, kind: 'call', args: [], via: NO_CALLERS };
  });
}
