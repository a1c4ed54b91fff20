// The calls in subagent code that lead neither to the project's code nor to a package.
import type { Context } from '../effects/context.js';
import { isLoose } from '../graph/roots.js';
import { callsSymbol } from '../graph/symbols.js';
import { isCurrent, OVERFLOW, PASSIVE, UNKNOWN, FOREIGN, type Activation, type Invocation } from '../graph/tokens.js';
import type { Call } from '../ir/nodes.js';
import { calleeName } from '../ir/queries.js';
import { append } from '../maps.js';

/** All that the entry points may run, whatever the guards say, without going through one of `ends`. */
export function codeUnder(
  { launches }: Context,
  entries: Iterable<Activation>,
  ends?: ReadonlySet<unknown>,
): Set<Activation> {
  const launched = new Map<Activation, Activation[]>();
  for (const { from, to } of launches) append(launched, from, to);
  const reached = new Set(entries);
  for (const activation of reached) {
    for (const edge of activation.outgoing) if (isCurrent(edge) && !ends?.has(edge.site)) reached.add(edge.to);
    for (const to of launched.get(activation) ?? []) reached.add(to);
  }
  return reached;
}

/** `sites` are the calls that are known to spawn or to write. */
export function noteUntracedCalls(context: Context, code: Iterable<Activation>, sites: ReadonlySet<Call>): void {
  const { graph, guards } = context;
  const hotNames = new Set([
    ...graph.pointsTo.heap.activeNames,
    ...[...graph.hot].flatMap((fn) => (fn.owner ? fn.name : [])),
  ]);
  const loose = new Map<Call, string | undefined>();
  for (const activation of code) {
    for (const invocation of activation.invocations.values()) {
      const { call, opaque } = invocation;
      const mayBeHot = call.callee.kind !== 'member' || hotNames.has(call.callee.name);
      if (opaque === OVERFLOW && mayBeHot)
        context.cannotTell(call, 'It may call more things than the analyzer keeps apart.');
      if (sites.has(call.written ?? call)) continue;
      const reason = reasonFor(invocation, hotNames, graph.solver.isPastLimit);
      const isListed = reason !== undefined && !guards.some((guard) => callsSymbol(guard, invocation));
      // Where nothing at all arrives in one copy of a function, another copy may know better.
      if (isListed && !isLoose(invocation)) context.cannotTell(call, reason);
      else if (!loose.has(call) || !isListed) loose.set(call, isListed ? reason : undefined);
    }
  }
  for (const [call, reason] of loose) if (reason !== undefined) context.cannotTell(call, reason);
}

function reasonFor(invocation: Invocation, hotNames: ReadonlySet<string>, isPastLimit: boolean): string | undefined {
  const { call, links, externals, expansions, opaque } = invocation;
  const { language } = call.file;
  if (
    call.form === 'accessor' ||
    call.form === 'element' ||
    links.some(({ isByType, closure }) => isByType || closure.isActive)
  )
    return undefined;
  const isLinked = links.some(({ args }) => args);
  const read = call.callee.kind === 'ref' ? call.callee.binding.assignments[0]?.value : call.callee;
  const name = read?.kind === 'member' ? read.name : calleeName(call);
  if (name === 'import' && opaque)
    return 'The module that it loads cannot be computed, so what that does is not checked.';
  const isMethod = call.callee.kind === 'member';
  // What a package gives may be the project's own object, handed back.
  const mayBeOwn =
    opaque === FOREIGN || (opaque === PASSIVE && isPastLimit) || externals.some(({ isResult }) => isResult);
  const isUndeclared =
    externals.length > 0 &&
    externals.every((each) => each.module === '' && !language.isBuiltin(each) && !each.isResult);
  const isOptional = call.form === 'optional' || call.written !== undefined;
  const isUntraced =
    opaque === UNKNOWN ||
    isUndeclared ||
    (isLoose(invocation) && !isOptional) ||
    (mayBeOwn && !isLinked && read?.kind === 'index' && read.key?.kind !== 'literal');
  const isStandard = isMethod && (language.methodKind(name) !== undefined || expansions.length > 0);
  const isDoubtful =
    read?.kind === 'member' && hotNames.has(name) ? isUntraced || (mayBeOwn && !isLinked) : isUntraced && !isStandard;
  return isDoubtful
    ? 'A subagent calls a function here that cannot be traced, so what it does is not checked.'
    : undefined;
}
