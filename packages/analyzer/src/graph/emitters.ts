// A listener runs inside `emit()`, at the level of whoever emits.
import type { Call, Expr } from '../ir/nodes.js';
import { lineage } from './classes.js';
import type { Evaluation } from '../values/context.js';
import { namesOf } from '../values/members.js';

const LISTENING = /^(?:on|once|addListener|prependListener)$/;

/** The `emit()` calls that reach the listener that this call adds, when the emitter is the project's own. */
export function emitsFor(ev: Evaluation, { callee, args }: Call): Call[] {
  if (callee.kind !== 'member' || !LISTENING.test(callee.name)) return [];
  const emitters = identitiesOf(ev, callee.object);
  if (emitters.length === 0) return [];
  const eventsOf = (expr: Expr | undefined): string[] | undefined => expr && namesOf(ev.evaluate(expr, ev.base));
  const heard = eventsOf(args[0]);
  return ev.codebase.mentionsOf('emit').flatMap((emit) => {
    const call = emit.into;
    if (emit.kind !== 'member' || call?.kind !== 'call' || call.callee !== emit) return [];
    const isHeard = !heard || (eventsOf(call.args[0])?.some((event) => heard.includes(event)) ?? true);
    return isHeard && identitiesOf(ev, emit.object).some((emitter) => emitters.includes(emitter)) ? call : [];
  });
}

/** Where each emitter was made, or its classes. */
function identitiesOf(ev: Evaluation, object: Expr): Expr[] {
  return ev.evaluate(object, ev.base).flatMap((value): Expr[] => {
    if (value.kind === 'instance') return lineage(ev, value.node);
    return value.kind === 'external' && /^(?:events|eventemitter\d|mitt)$/.test(value.module) && value.made
      ? [value.made.call]
      : [];
  });
}
