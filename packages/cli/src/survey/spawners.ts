import type { Spawn } from '@subagent-doctrine/analyzer';
import { HERMES_SCRIPT, type Config } from '@subagent-doctrine/policy';
import { liesIn, type Clues, type Definition } from './clues.js';
import { ABOUT_A_CHILD, AGENT_SCRIPT, folded, GUARD, PROGRAM_START } from './names.js';
import { SPAWNING_CLASS, SPAWNING_FUNCTION, SPAWNING_METHOD } from './names.js';
import type { Proposal, Trial } from './trial.js';

type Spawner = Config['spawners'][number];

interface Candidate {
  spawner: Spawner;
  /** The word by which a call to it is known. */
  word: string;
  definition?: Definition;
}

/** What starts a child by a route that the analyzer does not know. `known` are the spawns that it does. */
export function proposeSpawners(clues: Clues, known: Spawn[], trial: Trial): Proposal<Spawner>[] {
  const candidates = spawnerCandidates(clues, trial).filter(
    (each) => !known.some((spawn) => liesIn(each.definition, spawn) || isCallOf(each, spawn, trial)),
  );
  if (candidates.length === 0) return [];
  const { spawns } = trial.run({ spawners: candidates.map(({ spawner }) => spawner) });
  const called = candidates
    .map((candidate) => ({ ...candidate, calls: spawns.filter((spawn) => isCallOf(candidate, spawn, trial)) }))
    .filter(({ calls }) => calls.length > 0);

  const runners = called.filter((candidate) => mayRunTheTopAgent(candidate, candidate.calls, trial));
  const runs = new Set(runners.flatMap(({ calls }) => calls));
  const spawners = called.flatMap((candidate) => {
    const { spawner: value, definition, calls } = candidate;
    if (runners.includes(candidate)) return insteadOf(value, calls, clues, trial);
    // Wrappers are inferred, so only the lowest function needs naming.
    const inside = spawns.filter((spawn) => liesIn(definition, spawn) && !calls.includes(spawn) && !runs.has(spawn));
    if (inside.some((spawn) => !spawn.wrapper && called.some((other) => other.calls.includes(spawn)))) return [];
    // Where tools spawn, what no tool leads to is more often a way for a person to run one.
    const mayWrap = inside.some(({ wrapper }) => wrapper) || known.some(isUnderTool);
    const unsure = mayWrap && !calls.some(isUnderTool);
    return { value, evidence: `${describeCalls(calls, trial)}${unsure ? '; may only wrap another' : ''}`, unsure };
  });
  return [...new Map(spawners.map((proposal) => [JSON.stringify(proposal.value), proposal])).values()];
}

function isUnderTool({ tools }: Spawn): boolean {
  return tools.length > 0;
}

function isForChild(call: Spawn, trial: Trial): boolean {
  return isUnderTool(call) || ABOUT_A_CHILD.test(`${call.within} ${trial.relative(call.file)}`);
}

/** A name such as `runAgent` does not say whose agent it runs, so its callers decide. */
function mayRunTheTopAgent({ definition, word, spawner }: Candidate, calls: Spawn[], trial: Trial): boolean {
  if ('command' in spawner || ABOUT_A_CHILD.test(definition?.name ?? word)) return false;
  const others = calls.filter((call) => !isForChild(call, trial));
  const startsProgram = ({ within, file }: Spawn) =>
    PROGRAM_START.test(within) || PROGRAM_START.test(trial.relative(file));
  return others.length > calls.length / 2 || others.some(startsProgram);
}

/** Where children share the top-level runner, the spawner is the function that calls it for a child. */
function insteadOf(runner: Spawner, calls: Spawn[], { definitions }: Clues, trial: Trial): Proposal<Spawner>[] {
  const callers = calls.flatMap((call) => {
    const caller = isForChild(call, trial) && definitions.findLast((definition) => liesIn(definition, call));
    if (!caller || caller.name !== call.within || !ABOUT_A_CHILD.test(`${caller.name} ${call.tools.join()}`)) return [];
    return { value: { call: trial.symbolOf(caller) }, evidence: `runs an agent for a child at ${trial.cite([call])}` };
  });
  const evidence = `${describeCalls(calls, trial)}; may run the top-level agent`;
  return callers.length > 0 ? callers : [{ value: runner, evidence, unsure: true }];
}

function describeCalls(calls: Spawn[], trial: Trial): string {
  const [tool] = calls.flatMap(({ tools }) => tools);
  return `called at ${trial.cite(calls)}${tool === undefined ? '' : `, under the tool ${tool}`}`;
}

function isCallOf({ word, definition }: Candidate, { file, start, end, name }: Spawn, trial: Trial): boolean {
  const text = trial.sources.get(file) ?? '';
  if (name.split(/[^\w$]+/).at(-1) !== word) return !definition && text.slice(start, end).includes(word);
  // Many classes have a method "run".
  const { owner = '', base = owner } = definition ?? {};
  return !SPAWNING_METHOD.test(word) || text.includes(owner) || text.includes(base);
}

/** A guard hides findings, so none is switched on unread. */
export function proposeGuards({ definitions }: Clues, trial: Trial): Proposal[] {
  return definitions
    .filter(({ word }) => GUARD.test(folded(word)))
    .map((definition) => ({ value: trial.symbolOf(definition), evidence: 'by its name', unsure: true }));
}

/** The functions and commands that look like spawners, and are not recognised already. */
function spawnerCandidates({ definitions, imports, strings }: Clues, trial: Trial): Candidate[] {
  const defined = definitions.flatMap((definition) => {
    const { word, owner = '' } = definition;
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
