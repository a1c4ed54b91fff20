import type { Analysis } from '@subagent-doctrine/analyzer';
import { DEFAULTS } from '@subagent-doctrine/policy';
import picomatch from 'picomatch';
import { ABOUT_A_CHILD, ORCHESTRATOR_FILE } from './names.js';
import { byFrequency, type Proposal, type Trial } from './trial.js';

/** With more writers than this, a project has no single module for memory, and each write would be a finding. */
const FEW_WRITERS = 3;

export function hasStandardOrchestrator(trial: Trial): boolean {
  const isStandard = picomatch(DEFAULTS.orchestrator, { dot: true });
  return [...trial.sources.keys()].some((file) => isStandard(trial.relative(file)));
}

/**
 * The files that write memory at the orchestrator's level. A subagent that reaches one is still reported, at its own
 * call. Where no subagent's code is in view, any of them may be one, so of a few only the likeliest is switched on.
 * Empty when the project has a module that the default names.
 */
export function proposeOrchestrator(
  { findings, memoryWrites, subagents }: Analysis,
  trial: Trial,
  level = DEFAULTS.depth.orchestrator,
): Proposal[] {
  if (hasStandardOrchestrator(trial)) return [];
  const writes = findings.filter(({ rule }) => rule === 'no-canonical-memory-write');
  const writesAtLevel = (file: string): boolean =>
    memoryWrites.some((write) => write.file === file && write.levels.includes(level));
  const writers = byFrequency(writes.map(({ file }) => file)).filter(writesAtLevel);
  const likely = writers.filter((file) => !ABOUT_A_CHILD.test(trial.relative(file)));
  const likeliest = likely.find((file) => ORCHESTRATOR_FILE.test(trial.relative(file))) ?? likely[0];
  const takesAll = subagents.length > 0 || writers.length > FEW_WRITERS;
  return writers.map((file) => ({
    value: trial.globOf(file),
    evidence: `writes memory at ${trial.cite(writes.filter((write) => write.file === file))}`,
    unsure: takesAll ? !likely.includes(file) : file !== likeliest,
  }));
}
