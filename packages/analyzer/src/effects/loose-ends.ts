// Code that runs without an ordinary call: workers, and modules or functions that are picked by a computed name.
import type { Call, Fn } from '../ir/nodes.js';
import { slotsOf } from '../values/lists.js';
import { isOpaque, type Value } from '../values/values.js';
import type { Context } from './context.js';
import { readWords, scriptsIn } from './launch.js';

/** A worker is part of whoever starts it. */
export function connectWorkers({ ev, graph }: Context, calls: [Call, Value[]][]): void {
  for (const [call, callees] of calls) {
    if (!callees.some((callee) => callee.kind === 'external' && callee.name === 'Worker')) continue;
    const { lines } = readWords(ev, slotsOf(call.args, ev.base)[0], undefined, false, ['node']);
    for (const script of scriptsIn(ev, call, lines)) graph.connect(call, script);
  }
}

export function noteComputedCalls(context: Context, entries: ReadonlySet<Fn>): void {
  const { ev, graph } = context;
  for (const call of graph.abandoned)
    context.cannotTell(call, 'What it calls comes through more callers than the analyzer follows.');
  if (entries.size === 0) return;
  for (const { into: call } of ev.codebase.mentionsOf('import').filter(({ kind }) => kind === 'global')) {
    if (call?.kind === 'call' && ev.evaluate(call, ev.base).some(({ kind }) => kind === 'unknown')) {
      context.cannotTell(call, 'The module that it loads cannot be computed, so what that does is not checked.');
    }
  }
  for (const call of [...entries].flatMap(({ calls }) => calls)) {
    if (call.callee.kind !== 'index' || graph.callees.get(call)?.some(({ kind }) => kind === 'function')) continue;
    if (ev.callees(call.callee, ev.base).every(isOpaque))
      context.cannotTell(call, 'A subagent calls a function here that cannot be traced.');
  }
}
