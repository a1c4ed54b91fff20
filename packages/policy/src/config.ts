export const RULE_NAMES = [
  'require-subagent-depth',
  'valid-subagent-depth',
  'no-nested-spawn',
  'bounded-fan-out',
  'no-canonical-memory-write',
  'no-context-leak',
] as const;

export type RuleName = (typeof RULE_NAMES)[number];
export type Severity = 'off' | 'warn' | 'error';

export interface CallSpawner {
  call: string;
  depthArg?: number;
  runs?: number;
  when?: string;
}

export interface MemoryWriter {
  call: string;
  pathArg?: number;
}

/** A folder that holds memory, and the patterns that say what in it is canonical. */
export interface MemoryRoot {
  root: string;
  canonical: string[];
}

export interface CommandSpawner {
  command: string;
}

/** The config file with every default filled in. `schema.ts` describes each key. */
export interface Config {
  orchestrator: string[];
  subagents: string[];
  depth: { key: string; env: string; orchestrator: number; limit: number; maxLeaves: number };
  memory: {
    root: string;
    canonical: string[];
    also: MemoryRoot[];
    temp: string;
    paths: string[];
    writers: (string | MemoryWriter)[];
    onWrite: 'ignore' | 'throw';
    strict: boolean;
  };
  context: { allowEnv: string[]; allowHistory: boolean };
  limits: { running?: number; total?: number; timeoutMs?: number };
  enforce: boolean;
  log: boolean;
  spawners: (CallSpawner | CommandSpawner)[];
  notSpawners: string[];
  guards: string[];
  rules: Partial<Record<RuleName, Severity>>;
  ignore: string[];
}

export const DEFAULTS: Config = {
  orchestrator: ['**/wednesday/**', '**/wednesday.*'],
  subagents: [],
  depth: { key: 'subagent_depth', env: 'SUBAGENT_DEPTH', orchestrator: 1, limit: 2, maxLeaves: 5 },
  memory: {
    root: '.',
    canonical: [
      'MEMORY.md',
      'runtime_state.json',
      'scratchpad.md',
      '/lessons',
      '/lessons.md',
      '/doctrine',
      '/doctrine.md',
    ],
    also: [],
    temp: '_infra/temp',
    paths: [],
    writers: [],
    onWrite: 'ignore',
    strict: false,
  },
  context: { allowEnv: [], allowHistory: false },
  limits: {},
  enforce: true,
  log: true,
  spawners: [],
  notSpawners: [],
  guards: [],
  rules: {},
  ignore: [],
};

export class ConfigError extends Error {
  override name = 'ConfigError';

  constructor(
    readonly file: string,
    readonly problems: string[],
  ) {
    super(problems.map((problem) => `${file}: ${problem}`).join('\n'));
  }
}
