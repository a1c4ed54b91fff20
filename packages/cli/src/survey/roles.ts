import path from 'node:path';
import type { Analysis } from '@subagent-doctrine/analyzer';
import { DEFAULTS } from '@subagent-doctrine/policy';
import picomatch from 'picomatch';
import { ORCHESTRATOR_FILE, SUBAGENT_FOLDER } from './names.js';
import { byFrequency, type Proposal, type Trial } from './trial.js';

/**
 * The files that write memory, with the likeliest one as the orchestrator. The others stay unsure, since to
 * take them all would excuse every write. Empty when the project has a module that the default names.
 */
export function proposeOrchestrator({ findings, memoryWrites }: Analysis, trial: Trial): Proposal[] {
  const isStandard = picomatch(DEFAULTS.orchestrator, { dot: true });
  if ([...trial.sources.keys()].some((file) => isStandard(trial.relative(file)))) return [];

  const writes = findings.filter(({ rule }) => rule === 'no-canonical-memory-write');
  const reached = new Set(memoryWrites.filter(({ reachedBy }) => reachedBy.length > 0).map(({ file }) => file));
  const writers = byFrequency(writes.map(({ file }) => file)).filter((file) => !reached.has(file));
  const likeliest = writers.find((file) => ORCHESTRATOR_FILE.test(trial.relative(file))) ?? writers[0];
  return writers.map((file) => ({
    value: trial.globOf(file),
    evidence: `writes memory at ${trial.cite(writes.filter((write) => write.file === file))}`,
    unsure: file !== likeliest,
  }));
}

/** A folder of this name may as well hold the code that starts subagents, so it is never switched on unread. */
export function proposeSubagents({ subagents }: Analysis, trial: Trial): Proposal[] {
  const inferred = new Set(subagents.map(({ file }) => file));
  const folders = [...trial.sources.keys()]
    .filter((file) => !inferred.has(file))
    .flatMap((file) => SUBAGENT_FOLDER.exec(trial.relative(file))?.[0] ?? []);
  return [...new Set(folders)].map((folder) => ({
    value: `${trial.globOf(path.join(trial.root, folder))}/**`,
    evidence: 'by its name',
    unsure: true,
  }));
}
