import { Workspace, type FileError, type OnProgress } from '@subagent-doctrine/analyzer';
import type { Config } from '@subagent-doctrine/policy';
import { countSites } from '../words.js';
import { gatherClues } from './clues.js';
import { proposeDepth, proposeDepthRules, type DepthProposals } from './depth.js';
import { proposeIgnore } from './generated.js';
import { memoryCandidates, memoryOnTrial, proposeMemory, type MemoryProposals } from './memory.js';
import { proposeOrchestrator } from './roles.js';
import { proposeGuards, proposeSpawners } from './spawners.js';
import { proposeSubagents } from './subagents.js';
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
  /** The severity of require-subagent-depth and valid-subagent-depth. */
  depthRules?: Proposal;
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

  const names = memoryCandidates(clues);
  const bare = trial.run({ memory: memoryOnTrial(names) });
  const depth = proposeDepth(clues);
  const memory = proposeMemory(names, bare.memoryWrites, clues, trial);
  const spawners = proposeSpawners(clues, bare.spawns, trial);

  const config = {
    spawners: values(spawners),
    depth: { key: depth.key?.value, env: depth.env?.value, orchestrator: depth.orchestrator?.value },
    memory: {
      root: memory.root?.value,
      canonical: values(memory.canonical),
      paths: values(memory.paths),
      writers: values(memory.writers),
    },
  };
  const withSpawners = trial.run(config);
  const subagents = proposeSubagents(withSpawners, clues, trial);
  const analysis = values(subagents) ? trial.run({ ...config, subagents: values(subagents) }) : withSpawners;

  return {
    proposals: {
      orchestrator: proposeOrchestrator(analysis, trial, depth.orchestrator?.value),
      subagents,
      depth,
      memory,
      spawners,
      guards: proposeGuards(clues, trial),
      depthRules: proposeDepthRules(analysis.spawns, trial),
      ignore,
    },
    seen: { files: sources.size, spawns: countSites(analysis.spawns), memoryWrites: analysis.memoryWrites.length },
    errors: [...workspace.readErrors(), ...analysis.errors],
  };
}

/** Undefined leaves the key at its default. */
function values<T>(proposals: Proposal<T>[]): T[] | undefined {
  const sure = proposals.filter(({ unsure }) => !unsure);
  return sure.length > 0 ? sure.map(({ value }) => value) : undefined;
}
