// What the analysis asks of a framework or a host. Callees are dotted, with "()" after each call.
import type { Carrier } from '../../report.js';
import type { View } from '../../values/view.js';

export interface Framework {
  name: string;
  modules: RegExp;
  /** Its calls on a receiver that a host hands in. They are known by their spelling, in a project that uses it. */
  spelled?: RegExp;
  /** Calls that wrap a text as a message. */
  messages?: RegExp;
  run?: Run;
  /** Turns an agent into a tool, and so declares it as a child. */
  asTool?: Pick<Run, 'callee' | 'agent'>;
  /** Takes the definitions of children. */
  children?: { callee: RegExp; of(use: Use): Child[] };
  host?: Host;
  /** How to pass the depth, as the end of a sentence. KEY stands for the depth key. */
  advice: string;
  /** The subpath of its adapter, if it has one. */
  adapter?: string;
}

/** Runs an agent. It is a spawn when a tool's handler reaches it. */
interface Run {
  callee: RegExp;
  /** Undefined when this call runs no agent. */
  agent(use: Use): Agent | undefined;
  /** Whether it is a spawn wherever it is. */
  isChild?(use: Use): boolean;
  /** Any other is no spawn, in a tool's handler either. */
  isRootOtherwise?: boolean;
}

/** A program that loads the project as a plugin, in its children too. */
export interface Host {
  /** Its command, and the folder and the field of package.json in which it finds plugins. */
  program: RegExp;
  folder?: RegExp;
  manifest?: RegExp;
  /** Whether an export that nothing calls is a plugin. Without this, it runs the scripts of its hooks. */
  isPlugin?(name: string, returned: View): boolean;
  /** The tools and hooks that a child shares with its parent. Without this, it loads the plugin anew. */
  shared?(returned: View): View[];
  /** What a command line lets its agent load. */
  loads(words: string[]): Agent['reloads'];
  /** The methods whose callbacks only a person runs. */
  commands?: RegExp;
}

/** One call of a framework. */
export interface Use {
  callee: string;
  /** The function or the object's method that is called. */
  self: View;
  argument(position: number): View;
  /** Whether the code belongs to a plugin of the framework's host. */
  isInPlugin(): boolean;
  /** The framework's calls anywhere in the project. */
  all(callee: RegExp): Use[];
  /** The nearest of them to this call: in its function, in what that calls, or in its callers. */
  nearest(callee: RegExp): Use[];
  /** What the project's records hold under a key. */
  named(key: string): View[];
  /** A value in the nearest JSON file of this name. */
  setting(file: string, ...path: string[]): unknown;
}

export type Keeps = (tool: string) => boolean;

/** What one agent is given. */
export interface Agent {
  /** Whatever it reads: `texts` are its task and its prompts, and `options` may also hold the depth. */
  texts?: View[];
  options?: View[];
  tools?: { list: View; keeps?: Keeps }[];
  /** The agent objects that it runs as. The children that were declared to them are its own. */
  objects?: View[];
  /** A tool of the framework by which it can spawn. */
  spawningTool?: SpawningTool;
  /** It is one turn, and the project's own loop around it is the agent. */
  isTurn?: boolean;
  /** The sessions that it goes on with. */
  resumes?: View[];
  /** The option that gives it its parent's conversation. */
  fork?: View;
  /** The `env` of the agent CLI that it runs as. */
  process?: { cli: string; env: View };
  /** It loads the project's plugins and hooks. */
  reloads?: { keeps: Keeps };
  /** What cannot be told about it, as a sentence. */
  doubt?: string;
  /** Where `fix` may put the depth, best first. */
  carriers?: Carrier[];
}

export interface Child extends Agent {
  /** Undefined for one that the framework adds. */
  definition: View | undefined;
  name: string | undefined;
}

export interface SpawningTool {
  name: string;
  how: 'inherited' | 'given' | 'child';
}

/** A line in the text at a path of an argument. With `creates`, the text may be absent. */
export const inText = (argument: number, path: string[] = [], creates = false): Carrier & { kind: 'text' } => ({
  kind: 'text',
  argument,
  path,
  creates,
});

/** The key in an object that the framework hands to the child's tools. */
export const inContext = (argument: number, name: string): Carrier & { kind: 'context' } => ({
  kind: 'context',
  argument,
  name,
});
