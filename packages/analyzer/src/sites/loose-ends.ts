// Code that runs without an ordinary call: workers, and modules or functions that are picked by a computed name.
import type { Call, Fn } from '../extract/summary.js';
import { slotsOf } from '../link/lists.js';
import { isOpaque, type Value } from '../link/values.js';
import type { Inquiry } from './inquiry.js';
import { readWords, scriptsIn } from './launch.js';

/** A worker is part of whoever starts it. */
export function connectWorkers({ ev, graph }: Inquiry, calls: [Call, Value[]][]): void {
  for (const [call, callees] of calls) {
    if (!callees.some((callee) => callee.kind === 'external' && callee.name === 'Worker')) continue;
    const { lines } = readWords(ev, slotsOf(call.args, ev.base)[0], undefined, false, ['node']);
    for (const script of scriptsIn(ev, call, lines)) graph.connect(call, script);
  }
}

export function noteComputedCalls(inquiry: Inquiry, entries: ReadonlySet<Fn>): void {
  const { ev, graph } = inquiry;
  for (const call of graph.abandoned)
    inquiry.cannotTell(call, 'What it calls comes through more callers than the analyzer follows.');
  if (entries.size === 0) return;
  for (const { into: call } of ev.codebase.mentionsOf('import').filter(({ kind }) => kind === 'global')) {
    if (call?.kind === 'call' && ev.evaluate(call, ev.base).some(({ kind }) => kind === 'unknown')) {
      inquiry.cannotTell(call, 'The module that it loads cannot be computed, so what that does is not checked.');
    }
  }
  for (const call of [...entries].flatMap(({ calls }) => calls)) {
    if (call.callee.kind !== 'index' || graph.callees.get(call)?.some(({ kind }) => kind === 'function')) continue;
    if (ev.callees(call.callee, ev.base).every(isOpaque))
      inquiry.cannotTell(call, 'A subagent calls a function here that cannot be traced.');
  }
}
