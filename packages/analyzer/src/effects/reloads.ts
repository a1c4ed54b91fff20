// A process that loads the project again: its own program, or a host that it is a plugin of.
import path from 'node:path';
import { programIndex, programName } from '@subagent-doctrine/policy';
import type { Activation } from '../graph/tokens.js';
import type { Call, SourceFile } from '../ir/nodes.js';
import { FRAMEWORKS } from '../models/frameworks/index.js';
import type { Value } from '../values/values.js';
import type { Context } from './context.js';
import { scriptsIn } from './scripts.js';
import type { SpawnReading } from './spawn.js';

export const ANEW: SpawnReading['reloads'] = { host: undefined, keeps: () => true };

const isEntryScript = (value: Value): boolean =>
  value.kind === 'external' && value.module === 'process' && value.name === 'argv.1';

/** The top levels that commands run, where these are the programs of the call's own package. */
export function ownPrograms(context: Context, call: Call, commands: string[][]): Activation[] {
  const { ev, plugins } = context;
  const all = plugins.commands(call.file);
  return commands.flatMap((words) => {
    const program = words[programIndex(words)] ?? '';
    if (words.slice(0, 3).some((word) => [...ev.texts.valuesBehind([word])].some(isEntryScript)))
      return all.length > 0 ? all : programsAround(context, call.file);
    if (all.length === 0) return [];
    const scripts = scriptsIn(ev, call, [words]).filter((script) => all.includes(script));
    return scripts.length > 0 ? scripts : plugins.commands(call.file, path.parse(programName(program)).name);
  });
}

/** The files that nothing imports, among those that load this one. */
function programsAround({ ev, graph }: Context, file: SourceFile): Activation[] {
  const tops = new Set([graph.top(file)]);
  const importers = (top: Activation): Activation[] =>
    ev.frames.callersOf(top).map(({ from }) => graph.top(from.fn.file));
  for (const top of tops) for (const importer of importers(top)) tops.add(importer);
  return [...tops].filter((top) => importers(top).length === 0);
}

export function loadedBy(
  { plugins }: Context,
  call: Call,
  commands: string[][],
): Pick<SpawnReading, 'shared' | 'reloads'> {
  for (const words of commands) {
    const program = path.parse(programName(words[programIndex(words)] ?? '')).name;
    const framework = FRAMEWORKS.find(({ host }) => host?.program.test(program));
    const loads = framework?.host?.loads(words);
    if (framework && loads) return { shared: plugins.of(framework, call), reloads: { ...loads, host: framework.host } };
  }
  return {};
}
