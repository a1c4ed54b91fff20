import { Workspace, type FileError, type OnProgress } from '@subagent-doctrine/analyzer';
import type { Config } from '@subagent-doctrine/policy';
import { gatherClues } from './clues.js';
import { proposeDepth, type DepthProposals } from './depth.js';
import { proposeIgnore } from './generated.js';
import { memoryCandidates, memoryOnTrial, proposeMemory, type MemoryProposals } from './memory.js';
import { proposeOrchestrator, proposeSubagents } from './roles.js';
import { proposeGuards, proposeSpawners, spawnerCandidates } from './spawners.js';
import { Trial, type Proposal } from './trial.js';

export type { Proposal };

/** Where a project differs from the defaults, in the shape of the config. */
export interface Proposals {
  orchestrator: Proposal[];
  subagents: Proposal[];
  depth: DepthProposals;
  memory: MemoryProposals;
  spawners: Proposal<Config['spawners'][number]>[];
  guards: Proposal[];
  ignore: Proposal[];
}

export interface Survey {
  proposals: Proposals;
  /** What an analysis sees under the proposed config. */
  seen: { files: number; spawns: number; memoryWrites: number };
  errors: FileError[];
}

/** Looks at the code under `root` as though it had no config. */
export function survey(root: string, onProgress?: OnProgress): Survey {
  const ignore = proposeIgnore(root, [...new Workspace({ root, config: {} }).files.keys()]);
  const workspace = new Workspace({ root, config: { ignore: values(ignore) } });
  workspace.load(onProgress);
  const sources = new Map([...workspace.files.keys()].map((file) => [file, workspace.savedTextOf(file) ?? '']));
  const trial = new Trial(root, sources);
  const clues = gatherClues(sources);

  const candidates = spawnerCandidates(clues, trial);
  const names = memoryCandidates(clues);
  const tried = trial.run({ spawners: candidates.map(({ spawner }) => spawner), memory: memoryOnTrial(names) });
  const spawners = proposeSpawners(candidates, tried.spawns, trial);
  const memory = proposeMemory(names, tried.memoryWrites, clues, trial);

  const analysis = trial.run({
    spawners: values(spawners),
    memory: { root: memory.root?.value, canonical: values(memory.canonical), paths: values(memory.paths) },
  });

  return {
    proposals: {
      orchestrator: proposeOrchestrator(analysis, trial),
      subagents: proposeSubagents(analysis, trial),
      depth: proposeDepth(clues),
      memory,
      spawners,
      guards: proposeGuards(clues, trial),
      ignore,
    },
    seen: { files: sources.size, spawns: analysis.spawns.length, memoryWrites: analysis.memoryWrites.length },
    errors: [...workspace.readErrors(), ...analysis.errors],
  };
}

/** Undefined leaves the key at its default. */
function values<T>(proposals: Proposal<T>[]): T[] | undefined {
  const sure = proposals.filter(({ unsure }) => !unsure);
  return sure.length > 0 ? sure.map(({ value }) => value) : undefined;
}
