import type { Config } from '@subagent-doctrine/policy';
import type { FileError } from '../report.js';
import { Workspace, type OnProgress } from '../workspace/workspace.js';
import { gatherClues } from './clues.js';
import { proposeDepth, type DepthProposals } from './depth.js';
import { proposeMemory, type MemoryProposals } from './memory.js';
import { proposeOrchestrator, proposeSubagents } from './roles.js';
import { proposeGuards, proposeSpawners } from './spawners.js';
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
}

export interface Survey {
  proposals: Proposals;
  /** What an analysis sees under the proposed config. */
  seen: { files: number; spawns: number; memoryWrites: number };
  errors: FileError[];
}

/** Looks at the code under `root` as though it had no config. */
export function survey(root: string, onProgress?: OnProgress): Survey {
  const workspace = new Workspace({ root, config: {} });
  workspace.load(onProgress);
  const sources = new Map([...workspace.files.keys()].map((file) => [file, workspace.savedTextOf(file) ?? '']));
  const trial = new Trial(root, sources);
  const clues = gatherClues(sources);

  const spawners = proposeSpawners(clues, trial);
  const memory = proposeMemory(clues, trial);
  const values = <T>(list: Proposal<T>[]) => (list.length > 0 ? list.map(({ value }) => value) : undefined);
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
    },
    seen: { files: sources.size, spawns: analysis.spawns.length, memoryWrites: analysis.memoryWrites.length },
    errors: workspace.errors(),
  };
}
