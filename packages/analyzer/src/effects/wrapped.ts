// `withNextDepth(() => start())` is one spawn, not two. Where `start()` is a spawn itself, that is the site.
import type { Call, Fn } from '../ir/nodes.js';
import { append } from '../maps.js';
import { RUNTIME } from '../models/spawners.js';
import { HandledCode } from './runs.js';
import type { SpawnReading, SpawnSite } from './spawn.js';
import { descendants, type Summary } from './summaries.js';

const RUN_METHOD = /^(?:run|execute|invoke|generate|stream|prompt|start|chat)(?:$|[A-Z])/;

/** The function that is written out in a call of `withNextDepth`. */
export function wrappingOf({ call, invocation }: SpawnSite): Fn | undefined {
  const [start] = call.args;
  const isOne = invocation.externals.some(({ module, name }) => module === RUNTIME && name === 'withNextDepth');
  return isOne && start?.kind === 'function' ? start : undefined;
}

/** The one call that runs what a call made, as in `const agent = create(); agent.run()`. */
export function laterRunOf({ into }: Call): Call | undefined {
  const uses = into?.kind === 'binding' ? into.refs.map((ref) => ref.into) : [into];
  const runs = uses.flatMap((use) =>
    use?.kind === 'member' && RUN_METHOD.test(use.name) && use.into?.kind === 'call' && use.into.callee === use
      ? use.into
      : [],
  );
  return runs.length === 1 ? runs[0] : undefined;
}

/** Marks the spawns that stand alone in such a function, and leaves out the calls around them. */
export function mergeWrapped(spawns: SpawnSite[]): SpawnSite[] {
  if (!spawns.some(wrappingOf)) return spawns;
  const within = new Map<Fn, Summary<SpawnReading>[]>();
  for (const { root, under, invocation, route, definition } of spawns) {
    // The runtime takes any process but an agent CLI for a spawn of its own.
    if (definition || (root.reading.repair.kind === 'env' && route !== 'agent-cli')) continue;
    for (const summary of descendants(root)) append(within, summary.call.fn, summary);
    const later = laterRunOf(root.call);
    if (later && later.fn !== root.call.fn) append(within, later.fn, root);
    for (const fn of under instanceof HandledCode ? under.above(invocation.activation) : []) append(within, fn, root);
  }
  const merged = new Set<Fn>();
  for (const fn of new Set(spawns.flatMap((site) => wrappingOf(site) ?? []))) {
    const all = within.get(fn) ?? [];
    const direct = all.some(({ call }) => call.fn === fn) ? all.filter(({ call }) => call.fn === fn) : all;
    if (new Set(direct.map(({ call }) => call)).size !== 1 || all.some(({ reading }) => reading.payload.claims))
      continue;
    merged.add(fn);
    for (const { reading } of all) reading.isWrapped = reading.isManaged = reading.payload.claims = true;
  }
  return spawns.filter((site) => !merged.has(wrappingOf(site) as Fn));
}
