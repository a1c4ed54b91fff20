// A tool that a spawn's own code takes out by its name, from a list that cannot be seen: `if (name === 'agent') continue`.
import { lazy } from '@subagent-doctrine/policy';
import type { Context } from '../effects/context.js';
import { isCurrent, type Activation } from '../graph/tokens.js';
import { unknown } from '../ir/implied.js';
import type { Path } from '../ir/nodes.js';
import { calleeName } from '../ir/queries.js';
import { MAX_NEARBY_CALLS } from '../limits.js';
import { cached } from '../maps.js';
import { ADDING } from '../models/tools.js';
import { Uses } from '../values/evaluator.js';
import { truthOf } from '../values/operators.js';

export class Filters {
  readonly #known = new Map<Activation, Map<string, boolean>>();

  constructor(private readonly context: Context) {}

  /** Whether one of these functions does it, or the only one that calls it, or one that any of those call. */
  near(starts: Activation[]): (name: string) => boolean {
    const near = lazy(() => calledBy(starts.flatMap((start) => this.#withCallers(start))));
    return (name) =>
      near().some((activation) =>
        cached(
          cached(this.#known, activation, () => new Map<string, boolean>()),
          name,
          () => this.#takesOut(activation, name),
        ),
      );
  }

  #withCallers(start: Activation): Activation[] {
    const { ev, tools } = this.context;
    const chain = [start];
    for (const activation of chain) {
      const callers = tools.has(activation.fn) ? [] : ev.frames.callersOf(activation);
      const [first] = callers;
      if (first && chain.length <= MAX_NEARBY_CALLS && callers.every(({ from }) => from.fn === first.from.fn))
        chain.push(first.from);
    }
    return chain;
  }

  #takesOut(activation: Activation, name: string): boolean {
    const { fn } = activation;
    const ev = this.context.ev.assuming({ toolName: name, hops: 1, isQuick: true });
    const frame = ev.frames.closed(activation);
    const isSkipped = (start: Path | undefined, from: number): boolean => {
      for (let path = start; path; path = path.path) {
        if (path.kind !== 'test' || path.test.start < from) continue;
        const { values, uses } = ev.measure(path.test, frame);
        if (uses & Uses.role && truthOf(values) === !path.holds) return true;
      }
      return false;
    };
    const adding = [
      ...fn.stores.filter(({ key }) => typeof key === 'object'),
      ...fn.calls.filter((call) => ADDING.test(calleeName(call))),
    ];
    return (
      fn.stores.some(({ key, value }) => key === name && value.kind === 'literal' && value.value === undefined) ||
      adding.some(({ path, loop }) => loop && isSkipped(path, loop.start)) ||
      fn.calls.some((call) => {
        const [first] = call.args;
        if (calleeName(call) === 'delete') return first?.kind === 'literal' && first.value === name;
        if (calleeName(call) !== 'filter' || !call.into) return false;
        const { result, uses } = ev.track(() => ev.passes(call, frame, { expr: unknown(call), frame }));
        return !result && (uses & Uses.role) !== 0;
      })
    );
  }
}

function calledBy(starts: Activation[]): Activation[] {
  const distances = new Map(starts.map((start) => [start, 0]));
  for (const [{ outgoing }, distance] of distances)
    for (const edge of distance < MAX_NEARBY_CALLS ? outgoing : [])
      if (edge.link?.args && isCurrent(edge) && !distances.has(edge.to)) distances.set(edge.to, distance + 1);
  return [...distances.keys()];
}
