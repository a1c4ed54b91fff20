// The calls and functions that matter by their names or their arguments, even where they do nothing.
import type { CallSpawner, Policy } from '@subagent-doctrine/policy';
import type { Wanted } from '../graph/idle.js';
import type { Modules } from '../graph/modules.js';
import { filesMatching, splitSpec } from '../graph/symbols.js';
import type { AccessPath } from '../ir/language.js';
import type { Expr, Fn } from '../ir/nodes.js';
import { calleeName } from '../ir/queries.js';
import { cached } from '../maps.js';
import { frameworkOf } from '../models/frameworks/index.js';
import { LAUNCHERS } from '../models/processes.js';
import { ADAPTERS, ASSERTION, COWORK, RUNTIME } from '../models/spawners.js';
import { WRITERS } from '../models/writers.js';
import { agentToolFilter } from './agent-tool-filter.js';
import { launcherOf } from './launch.js';
import { isFromConfiguredPackage, isSpawnerName, lastName } from './recognise.js';
import { definitionsIn } from './tool-index.js';
import { writerOf } from './writes.js';

export function wantedBy(
  { config, root }: Policy,
  modules: Modules,
): Wanted & { mentionsAgentTool: (expr: Expr) => boolean } {
  const callees = [...config.spawners, ...config.memory.writers].flatMap((entry) =>
    typeof entry === 'string' ? { call: entry } : 'call' in entry ? entry : [],
  );
  const specs = [...callees.map(({ call }) => call), ...config.guards, ...config.memory.paths];
  const names = new Set(specs.map(lastName));
  const configured = new Set(
    specs.flatMap((spec) => {
      const [glob, name] = splitSpec(spec);
      if (name === undefined || name.includes('.')) return [];
      return filesMatching(modules.codebase, root, glob).map((file) => modules.find(file, name)?.assignments[0]?.value);
    }),
  );
  const known = new Map<string, boolean>();
  const isNamed = (name: string): boolean =>
    cached(known, name, () => names.has(name) || isSpawnerName(name, []) || ASSERTION.test(name));
  const definesTool = (fn: Fn): boolean =>
    definitionsIn(fn.file).some(({ handler }) => 'fn' in handler && handler.fn === fn);
  const mentionsAgentTool = agentToolFilter(modules);
  return {
    mentionsAgentTool,
    package: (path) => isWatched(path, callees),
    call: (call) => isNamed(calleeName(call)) || call.args.some(mentionsAgentTool),
    function: (fn) => isNamed(fn.name) || configured.has(fn) || definesTool(fn),
  };
}

function isWatched(path: AccessPath, spawners: CallSpawner[]): boolean {
  const { module, name } = path;
  if (name === '' || name === 'promises')
    return module in WRITERS || module in LAUNCHERS || frameworkOf(path) !== undefined || COWORK.test(module);
  const isKnown =
    (launcherOf(path) ?? writerOf(path) ?? frameworkOf(path)) !== undefined || [RUNTIME, ADAPTERS].includes(module);
  return (
    isKnown ||
    name === 'Worker' ||
    isSpawnerName(lastName(name), spawners) ||
    spawners.some((spawner) => isFromConfiguredPackage(spawner, path))
  );
}
