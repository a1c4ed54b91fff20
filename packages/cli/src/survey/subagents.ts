// The code that runs as a child, where the analyzer sees the spawn and not what it starts.
import path from 'node:path';
import type { Analysis, Spawn } from '@subagent-doctrine/analyzer';
import { groupBy } from '@subagent-doctrine/policy';
import { liesIn, type Clues, type Definition } from './clues.js';
import { ABOUT_A_CHILD, AGENT_CLASS, LEADING_AGENT, SPAWNING_METHOD, SUBAGENT_FOLDER } from './names.js';
import type { Proposal, Trial } from './trial.js';

/** How many calls may lie between a spawn and its child's loop. */
const LOOP_DISTANCE = 4;

export function proposeSubagents({ spawns, subagents }: Analysis, { definitions }: Clues, trial: Trial): Proposal[] {
  const unseen = spawns.filter(({ wrapper, bound, starts }) => !wrapper && bound !== 'tools' && starts.length === 0);
  const isNew = (definition: Definition): boolean => !subagents.some((entry) => liesIn(definition, entry));
  const byWord = groupBy(definitions, ({ word }) => word);

  const loops = [...groupBy(unseen, (spawn) => loopUnder(spawn, byWord))].flatMap(([loop, sites]) =>
    loop && isNew(loop)
      ? { value: trial.symbolOf(loop), evidence: `the loop of the child at ${trial.cite(sites)}` }
      : [],
  );
  const classes = agentMethods(definitions)
    .filter(isNew)
    .map((method) => ({
      value: trial.symbolOf(method),
      evidence: method.base === undefined ? 'by its name' : `one of the ${method.base} classes`,
      unsure: unseen.length === 0 && !ABOUT_A_CHILD.test(`${method.name} ${method.base ?? ''}`),
    }));
  const found = [...new Map([...classes, ...loops].map((proposal) => [proposal.value, proposal])).values()];
  return found.length > 0 || unseen.length === 0 ? found : foldersByName(trial);
}

/** Follows calls by name, as long as a name means one function: the only one, or the only one in the caller's file. */
function loopUnder({ name, file }: Spawn, byWord: Map<string, Definition[]>): Definition | undefined {
  const meant = (word: string, from: string): Definition[] => {
    const all = byWord.get(word) ?? [];
    const choices = [
      all,
      all.filter((each) => each.file === from),
      all.filter(({ owner = '' }) => /agent/i.test(owner)),
    ];
    return choices.find(({ length }) => length === 1) ?? [];
  };
  let layer = meant(name.split('.').at(-1) ?? '', file);
  for (let distance = 0; distance < LOOP_DISTANCE; distance++) {
    const loop = layer.find(({ takesTurns }) => takesTurns);
    if (loop) return loop;
    layer = [...new Set(layer.flatMap(({ calls, file: from }) => [...calls].flatMap((word) => meant(word, from))))];
  }
  return undefined;
}

/** The methods that run a class of agent: one named as a child, or one of a family that has no leading part. */
function agentMethods(definitions: Definition[]): Definition[] {
  const methods = definitions.filter(
    ({ owner = '', word }) => AGENT_CLASS.test(owner) && !LEADING_AGENT.test(owner) && SPAWNING_METHOD.test(word),
  );
  const hasSibling = ({ owner, base }: Definition): boolean =>
    base !== undefined && methods.some((other) => other.base === base && other.owner !== owner);
  return methods.filter((method) => ABOUT_A_CHILD.test(method.owner ?? '') || hasSibling(method));
}

/** A folder of this name may as well hold the code that starts subagents, so it is never switched on unread. */
function foldersByName(trial: Trial): Proposal[] {
  const folders = [...trial.sources.keys()].flatMap((file) => SUBAGENT_FOLDER.exec(trial.relative(file))?.[0] ?? []);
  return [...new Set(folders)].map((folder) => ({
    value: `${trial.globOf(path.join(trial.root, folder))}/**`,
    evidence: 'by its name',
    unsure: true,
  }));
}
