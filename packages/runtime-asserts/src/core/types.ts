export type ViolationCode =
  'DEPTH_LIMIT' | 'FAN_OUT_LIMIT' | 'MEMORY_WRITE' | 'CONTEXT_LEAK' | 'BAD_DEPTH' | 'SPAWN_LIMIT';

/** How the runtime started a subagent. A `claim` is one that the caller starts by itself. */
export type Route = 'function' | 'process' | 'claim';

export interface Task {
  task: string;
  /** A short label, which events carry. */
  name?: string;
  /** Makes this that subagent's spawn, whoever runs it. For a job queue. */
  parent?: TaskContract;
  /** JSON data that the child needs. The child gets a copy. */
  context?: unknown;
  /** What `task` and `context` may hold although it normally stays behind. */
  allow?: ('history' | 'credentials')[];
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface TaskContract {
  version: 1;
  id: string;
  /** Null under the orchestrator. */
  parentId: string | null;
  subagent_depth: number;
  name?: string;
  task: string;
  context?: unknown;
  /** The subagent's own folder, as an absolute path. */
  tempDir: string;
}

export type SubagentBody<T> = (contract: TaskContract, scope: { signal: AbortSignal }) => T | Promise<T>;

export interface ChildCommand {
  command: string;
  args?: string[];
  cwd?: string;
  /** The base of the child's environment, `process.env` by default. Credentials are dropped from it. */
  env?: NodeJS.ProcessEnv;
  /** Names or globs of the credential variables that this child may keep. */
  allowEnv?: string[];
  /** Has the operating system make the memory root read-only. Needs Linux and bubblewrap. */
  confine?: boolean;
  onStderr?: (chunk: Buffer) => void;
}

export interface FanOutPlan {
  intent: string;
  /** The most leaves that this subagent will ever start. By default `depth.maxLeaves`. */
  leaves?: number;
}

export interface IgnoredWrite {
  path: string;
  operation: string;
  /** What the subagent tried to write, kept under its `tempDir`. */
  keptAt?: string;
  /** Set when `path` is a framework's own, and not on disk. */
  virtual?: true;
}

export interface SubagentResult<T> {
  id: string;
  subagent_depth: number;
  status: 'ok' | 'failed' | 'timeout' | 'aborted';
  value?: T;
  error?: { message: string; code?: string };
  /** The files that it left in `tempDir`, as absolute paths. */
  artifacts: string[];
  ignoredWrites: IgnoredWrite[];
  /** Canonical paths that changed around the guard while it ran. Absent when there are none. */
  changedMemory?: string[];
}

export type Failure = NonNullable<SubagentResult<unknown>['error']>;

export type Outcome<T> =
  | { status: 'ok'; value: T; error?: Failure }
  | { status: 'failed'; error: Failure }
  | { status: 'timeout'; error: Failure }
  | { status: 'aborted'; error: Failure };

/** A result whose `status` says whether it has a `value` or an `error`. */
export type SettledResult<T> = SubagentResult<T> & Outcome<T>;

export type EventFacts =
  | { type: 'subagent.spawned'; route?: string }
  | { type: 'subagent.finished'; status: SubagentResult<unknown>['status']; code?: string }
  | { type: 'spawn.refused'; code: ViolationCode }
  | { type: 'violation.tolerated'; code: ViolationCode; path?: string; names?: string[] }
  | { type: 'fanout.announced'; intent: string; leaves: number }
  | ({ type: 'memory.write_ignored' } & IgnoredWrite)
  | { type: 'memory.changed'; path: string }
  | { type: 'memory.committed'; paths?: string[] }
  | { type: 'context.withheld'; names: string[] };

/** The ids and the depth are those of the subagent concerned; the orchestrator's id is null. */
export type DoctrineEvent = EventFacts & {
  version: 1;
  /** ISO 8601. */
  time: string;
  id: string | null;
  parentId: string | null;
  subagent_depth: number;
  name?: string;
  /** One orchestrator's process, or one Claude session. */
  run?: string;
  /** The process in which it happened. */
  pid?: number;
};
