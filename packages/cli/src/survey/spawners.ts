import type { Spawn } from '@subagent-doctrine/analyzer';
import { HERMES_SCRIPT, type Config } from '@subagent-doctrine/policy';
import type { Clues, Definition } from './clues.js';
import { AGENT_SCRIPT, folded, GUARD, SPAWNING_CLASS, SPAWNING_FUNCTION, SPAWNING_METHOD } from './names.js';
import type { Proposal, Trial } from './trial.js';

type Spawner = Config['spawners'][number];

interface Candidate {
  spawner: Spawner;
  /** The word by which a call to it is known. */
  word: string;
  definition?: Definition;
}

/** The candidates that `spawns`, found with all of them configured, shows to be called. */
export function proposeSpawners(candidates: Candidate[], spawns: Spawn[], trial: Trial): Proposal<Spawner>[] {
  const isCallOf = ({ word, definition }: Candidate, { file, start, end, name }: Spawn) =>
    name.split(/[^\w$]+/).at(-1) === word ||
    (!definition && !!trial.sources.get(file)?.slice(start, end).includes(word));

  return candidates.flatMap((candidate) => {
    const calls = spawns.filter((spawn) => isCallOf(candidate, spawn));
    // Wrappers are inferred, so only the lowest function needs naming.
    const inside = spawns.filter((spawn) => liesIn(candidate.definition, spawn) && !isCallOf(candidate, spawn));
    if (calls.length === 0 || inside.some(({ wrapper }) => !wrapper)) return [];
    const unsure = inside.length > 0;
    const evidence = `called at ${trial.cite(calls)}${unsure ? '; may only wrap another' : ''}`;
    return { value: candidate.spawner, evidence, unsure };
  });
}

/** A guard hides findings, so none is switched on unread. */
export function proposeGuards({ definitions }: Clues, trial: Trial): Proposal[] {
  return definitions
    .filter(({ name }) => GUARD.test(folded(name.replace(/^.*\./, ''))))
    .map((definition) => ({ value: trial.symbolOf(definition), evidence: 'by its name', unsure: true }));
}

/** The functions and commands that look like spawners, and are not recognised already. */
export function spawnerCandidates({ definitions, imports, strings }: Clues, trial: Trial): Candidate[] {
  const defined = definitions.flatMap((definition) => {
    const [word = '', owner = ''] = definition.name.split('.').reverse();
    const isLikely = SPAWNING_FUNCTION.test(folded(word)) || (SPAWNING_METHOD.test(word) && SPAWNING_CLASS.test(owner));
    const isAboutAgents = /agent/i.test(trial.sources.get(definition.file) ?? '');
    return isLikely && isAboutAgents ? { spawner: { call: trial.symbolOf(definition) }, word, definition } : [];
  });
  const imported = imports
    .filter(({ name }) => SPAWNING_FUNCTION.test(folded(name)))
    .filter(({ specifier, name }) => !isFromRuntime(specifier, name, trial))
    .map(({ specifier, name }) => ({ spawner: { call: `${specifier}#${name}` }, word: name }));
  const scripts = [...strings]
    .flatMap((text) => AGENT_SCRIPT.exec(text)?.[0] ?? [])
    .filter((command) => command !== HERMES_SCRIPT)
    .map((command) => ({ spawner: { command }, word: command }));

  const functions = [...defined, ...imported].filter(({ word }) => !isKnownByName(word, trial));
  const all: Candidate[] = [...functions, ...scripts];
  return [...new Map(all.map((candidate) => [JSON.stringify(candidate.spawner), candidate])).values()];
}

function isKnownByName(name: string, trial: Trial): boolean {
  return trial.routeOf(`${name}({});`) !== undefined;
}

function isFromRuntime(specifier: string, name: string, trial: Trial): boolean {
  return trial.routeOf(`import { ${name} } from ${JSON.stringify(specifier)}; ${name}({});`) === 'runtime';
}

function liesIn(definition: Definition | undefined, { file, start }: Spawn): boolean {
  return definition?.file === file && definition.start <= start && start < definition.end;
}
