import os from 'node:os';
import path from 'node:path';
import type { Disk } from './disk.js';

/** Stands for text that only running the command would reveal. */
export const UNKNOWN = '\uE000';

type Variables = Record<string, string | undefined>;

export interface Options {
  /** Whether the script is PowerShell, of which the plain cases are read. Its commands get no offsets. */
  isPowerShell?: boolean;
  /** By default `.`, so that relative paths stay relative. */
  cwd?: string;
  /** The environment that it starts with. */
  variables?: Variables;
  /** `$1`, `$2` and so on. */
  args?: string[];
  /** Without it nothing is looked up: a glob stays as it is, and a script file is not followed. */
  disk?: Disk;
  /** What to put for an expansion that cannot be known, given its source, such as `$HOME`. By default `UNKNOWN`. */
  placeholder?: (source: string) => string;
  /** How deep shells, functions and substitutions are followed into each other. */
  maxNesting?: number;
}

export interface Effects {
  /** In the order in which they would run. One in a loop over known words is there once for each. */
  commands: Command[];
  writes: (Write & { span: Span })[];
  /** The first part that could not be followed. */
  gap?: Gap;
  /** Whether a shell reads any of it. */
  usesShell: boolean;
}

/** Offsets in the script. What `eval`, `sh -c` or another file runs has those of the command that led there. */
export interface Span {
  start: number;
  end: number;
}

export interface Command {
  /** Expanded, and with the launchers in front. `programIndex` finds the program. */
  words: string[];
  /** The variables that the script exports to it, and as undefined those that it takes away. */
  env: Variables;
  /** False after `env -i`. */
  inheritsEnv: boolean;
  /** What is piped or redirected into it. */
  stdin?: string;
  cwd: string;
  /** Whether the script goes on while it runs, after `&`. */
  isBackground: boolean;
  span: Span;
  /** The program in whose script file or inline code it stands. */
  parent?: Command;
}

export interface Gap {
  kind: 'syntax' | 'limit';
  /** Completes "because ...". */
  reason: string;
  offset: number;
}

/** What a program prints, line by line, or undefined when that cannot be foreseen. */
export type Output = string[] | undefined;

/** What a write changes: the file behind any link, the name alone, or the name and everything under it. */
export type Reach = 'content' | 'name' | 'tree';

export interface Write {
  file: string;
  reach: Reach;
}

export interface Place {
  cwd: string;
  disk: Disk | undefined;
}

export interface ShellState extends Place {
  variables: Variables;
  /** The variables that the script has put into the environment, or taken out of it. */
  exported: readonly string[];
  inheritsEnv: boolean;
  isBackground?: boolean;
  /** `$0`, `$1` and so on. */
  positionals: string[];
  /** The folders that `popd` returns to. */
  pushed?: string[];
  parent?: Command;
}

export function forkState(state: ShellState): ShellState {
  return { ...state, variables: { ...state.variables } };
}

export function homeOf({ variables, disk }: ShellState): string {
  return variables.HOME ?? (disk ? os.homedir() : '~');
}

export function exportVariable(state: ShellState, name: string, value: string | undefined): void {
  state.variables[name] = value;
  if (!state.exported.includes(name)) state.exported = [...state.exported, name];
}

/** A path from where the script starts, unless it begins with unknown text. `..` stays, since it may follow a link. */
export function locate(cwd: string, file: string): string {
  return path.isAbsolute(file) || file.startsWith(UNKNOWN) ? file : `${cwd}/${file}`;
}
