import path from 'node:path';

/** Stands for text that only running the command would reveal. */
export const UNKNOWN = '\uE000';

/** What a program prints, line by line, or undefined when that cannot be foreseen. */
export type Output = string[] | undefined;

/** What a write changes: the file behind any link, the name alone, or the name and everything under it. */
export type Reach = 'content' | 'name' | 'tree';

export interface Write {
  file: string;
  reach: Reach;
}

export interface ShellState {
  cwd: string;
  variables: Record<string, string | undefined>;
  /** `$0`, `$1` and so on. */
  positionals: string[];
  /** The folders that `popd` returns to. */
  pushed?: string[];
}

export function forkState(state: ShellState): ShellState {
  return { ...state, variables: { ...state.variables } };
}

/** An absolute path, unless it starts with unknown text. `..` stays, since it may follow a link. */
export function locate(cwd: string, file: string): string {
  return path.isAbsolute(file) || file.startsWith(UNKNOWN) ? file : cwd + path.sep + file;
}
