// Where the search for spawns and writes starts.
import { AGENT_TOOL_MENTION, functionMention, moduleMention, type Expr } from '../ir/nodes.js';
import { FRAMEWORKS } from '../models/frameworks.js';
import { LAUNCHERS } from '../models/processes.js';
import { ADAPTERS, COWORK_METHOD, RUNTIME, SPAWNER_NAME } from '../models/spawners.js';
import { WRITERS } from '../models/writers.js';
import { Cargo } from '../graph/cargo.js';
import type { Context } from './context.js';
import type { Spawner } from './recognise.js';

const PACKAGES = [
  RUNTIME,
  ADAPTERS,
  'zx/core',
  'worker_threads',
  ...Object.keys(LAUNCHERS),
  ...Object.keys(WRITERS),
].map(moduleMention);
const GLOBALS = ['Bun', 'Deno', 'Worker'];

export function exploreFromSeeds({ ev: { codebase }, graph }: Context, spawners: Spawner[]): void {
  const packages = [...PACKAGES, ...GLOBALS, ...(codebase.isMentioned(moduleMention('zx/globals')) ? ['$'] : [])];
  const names: string[] = [];
  const methods = new Set<string>();
  const [modulePrefix, functionPrefix] = [moduleMention(''), functionMention('')];
  for (const name of codebase.mentionedNames()) {
    if (name.startsWith(modulePrefix)) {
      const framework = FRAMEWORKS.find(({ modules }) => modules.test(name.slice(modulePrefix.length)));
      if (framework) packages.push(name);
      for (const method of framework?.methods ?? []) methods.add(method);
    } else if (SPAWNER_NAME.test(name.startsWith(functionPrefix) ? name.slice(functionPrefix.length) : name)) {
      names.push(name);
    } else if (COWORK_METHOD.test(name)) {
      methods.add(name);
    }
  }
  for (const { call, symbol } of spawners) {
    const last = call.replace(/^.*[#.]/, '');
    if (symbol) packages.push(moduleMention(call.replace(/#.*/, '')));
    names.push(last, ...(symbol ? [] : [functionMention(last)]));
    if (symbol) graph.explore([...symbol.functions, ...symbol.bindings.flatMap(({ refs }) => refs)], Cargo.callable);
  }
  graph.explore(packages.sort(), Cargo.package);
  graph.explore(names.sort(), Cargo.callable);
  graph.explore(
    [...methods]
      .sort()
      .flatMap((name) => codebase.mentionsOf(name))
      .filter(isCalledOrNamed),
    Cargo.callable,
  );
  graph.explore([AGENT_TOOL_MENTION], Cargo.clue);
}

/** A name such as `stream` or `spawnLimit` is mostly data, which is not worth following. */
function isCalledOrNamed(expr: Expr): boolean {
  return expr.into?.kind === 'binding' || (expr.into?.kind === 'call' && expr.into.callee === expr);
}
