// What an analysis returns. Files are absolute; lines and columns start at 1; offsets count UTF-16 units
// in the text without its BOM.
import type { RuleName } from '@subagent-doctrine/policy';

export interface Place {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  start: number;
  end: number;
}

/** A function on the way to a violation. A chain's first step is where it starts; the others are where they are called. */
export interface ChainStep {
  file: string;
  line: number;
  start: number;
  name: string;
}

/** A spawn or a write that a finding's call leads to. */
export interface Site extends Place {
  /** The name of the function around the site, or "(top level)". */
  within: string;
  /** The finding's `problem` and `chain` when this is the nearest of its sites. */
  problem: string;
  readonly chain: ChainStep[];
}

export interface Finding extends Place {
  rule: RuleName;
  /** What is wrong. It holds no line number, so it stays the same when code moves. */
  problem: string;
  /** What to do about it. */
  advice: string;
  chain: ChainStep[];
  /** For a finding at a call in an entry point, every site that the call leads to, nearest first. Otherwise empty. */
  sites: Site[];
  /** The name of the function around the finding, or "(top level)". */
  within: string;
  repair?: Repair;
  /** The call that `repair` speaks of, when that is not the reported place. */
  repairAt?: Place;
  /** What that call calls, as the source names it: `start` for `start.call(crew)`. */
  callee?: string;
}

/** Where a depth belongs, or what hands over the environment. `argument` is an index into the reported call. */
export type Repair =
  /** The key goes in the object at `path` in that argument. The argument may be absent. A wrapper may have its own `key`. */
  | { kind: 'options'; argument: number; path: string[]; key?: string }
  /** A line goes in the text at `path` in that argument, such as ['arguments', 'prompt']. */
  | { kind: 'prompt'; argument: number; path: string[] }
  | { kind: 'positional'; argument: number }
  /** The environment is at `path` in that argument. The argument may be absent, or a callback may stand in its place. */
  | {
      kind: 'env';
      argument: number;
      path: string[];
      library: ProcessLibrary;
      /** What the argument holds now. "env" is options that have an env. */
      given: 'nothing' | 'callback' | 'options' | 'env';
      /** Whether the spawn already claims its leaf from the runtime. */
      isClaimed?: boolean;
      /** It starts an agent CLI, whose model reads no environment. */
      isAgentCli?: boolean;
    }
  /** The reported value is a wrong literal: a number, a string of digits, or text that holds "key: N". */
  | { kind: 'value' }
  /** The reported value is a `subagentEnv()` call that allows "*". */
  | { kind: 'allow-all' }
  /** The reported call or definition belongs to an agent framework. */
  | { kind: 'framework'; framework: string; form: 'run' | 'definition' | 'as-tool'; carriers: Carrier[] }
  /** The call goes inside `withNextDepth()`, and `carrier` passes on the level that this gives. */
  | { kind: 'wrap'; carrier?: Repair }
  /** Another call claims the spawn, so `carrier` only states the level. */
  | { kind: 'unclaimed'; carrier: Repair }
  | { kind: 'manual'; reason: string };

/** How much of one site's spawn the runtime holds. */
export interface Binding extends Place {
  /**
   * "child": the child runs at its level. "spawn": it is counted, and runs out of reach. "inner": the call leads to
   * another site, which answers for it.
   */
  holds: 'child' | 'spawn' | 'inner' | 'nothing';
  /** The call that runs the child in this process, where `withNextDepth()` would hold it. */
  wrapAt?: Place;
  /** Why no edit would. */
  obstacle?: string;
}

/** A place where a framework takes the depth. For a definition, argument 0 is the definition's own object. */
export type Carrier =
  /** A line in the text at `path` in that argument. With `creates`, the text may be absent. The framework ignores it beside the key `losesTo`. */
  | { kind: 'text'; argument: number; path: string[]; creates: boolean; losesTo?: string }
  /** The key in the object `name`. One that `isCopied` by the framework may be replaced by a copy. `below` gives the major versions that lack it. */
  | { kind: 'context'; argument: number; name: string; isCopied?: boolean; below?: Record<string, number> }
  /** `withDoctrine()` around the call, or around what lies at `path` in its first argument. */
  | { kind: 'adapter'; path?: string[] };

export type ProcessLibrary = 'child_process' | 'execa' | 'zx' | 'bun' | 'deno' | 'python' | 'shell';

/** "tools" is a tool list with none that spawns. For "unknown" the child's code or its tools are not in view. */
export type Bound = 'level' | 'role' | 'tools' | 'nothing' | 'unknown';

export interface Spawn extends Place {
  /** "hermes", "agent-tool", "cowork", "runtime", "adapter", "agent-cli", "process", "self", "named", "configured", "agent-file" or a framework. */
  route: string;
  /** The levels of the code that spawns. The child runs one deeper. */
  levels: number[];
  depth: 'carried' | 'missing' | 'unknown';
  /** The callee or child as the source names it. */
  name: string;
  within: string;
  /** True for a call that neither makes the spawn nor builds its arguments, but goes to a function that does. */
  wrapper: boolean;
  /** Whether it is the call that builds the arguments. */
  site: boolean;
  /** Whether it is a child's definition, and no call. */
  declared: boolean;
  /** What keeps its child from spawning. */
  bound: Bound;
  /** The names of the tools whose handlers lead to it. */
  tools: string[];
  /** The ids of the subagents that reach this spawn, and of those that it starts. */
  reachedBy: string[];
  starts: string[];
}

export interface MemoryWrite extends Place {
  /** The canonical path, with "*" for what cannot be computed. */
  target: string;
  allowed: boolean;
  levels: number[];
  within: string;
  wrapper: boolean;
  /** Whether the path meets the write here. */
  site: boolean;
  reachedBy: string[];
}

/** An entry point of code that runs as a subagent. */
export interface Subagent extends Place {
  id: string;
  name: string;
  /** The tool whose handler it is. */
  tool?: string;
  levels: number[];
}

export interface Unresolved extends Place {
  reason: string;
}

/** A file that could not be analysed. */
export interface FileError {
  file: string;
  line: number;
  message: string;
}

export interface Analysis {
  /** Each list is sorted by file and position. Severities and disable comments are not applied. */
  findings: Finding[];
  spawns: Spawn[];
  memoryWrites: MemoryWrite[];
  subagents: Subagent[];
  unresolved: Unresolved[];
  errors: FileError[];
  /** What could not be analysed and breaks no gate: scripts that no subagent leads to, and huge files that nothing imports. */
  warnings: FileError[];
}
