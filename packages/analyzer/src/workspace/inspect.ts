import fs from 'node:fs';
import path from 'node:path';
import { findUp } from '@subagent-doctrine/policy';
import type { Analysis, FileError } from '../report.js';
import { locate, type ConfigSource, type Location } from './locate.js';
import { displayPath, errorCode, isInside, realPath, statOf } from './paths.js';
import { rateFindings, type RatedFinding } from './rules.js';
import { Workspace, type OnProgress } from './workspace.js';

export interface InspectOptions {
  cwd: string;
  /** Files and folders to report on; by default `cwd`. Each one's whole project is analysed. */
  paths?: string[];
  config?: ConfigSource;
  onProgress?: OnProgress;
}

/** What lies under the given paths, with the config's severities and the disable comments applied. */
export interface Inspection extends Analysis {
  findings: RatedFinding[];
  /** The given paths, absolute. */
  targets: string[];
  files: string[];
  /** Source files in a language that is not read. */
  notChecked: string[];
  /** Given paths that hold nothing to check. `reason` ends a sentence about the path. */
  skipped: { file: string; reason: string }[];
  /** Files outside the given paths that could not be analysed, so that a chain through them is unseen. */
  errorsElsewhere: FileError[];
  workspaces: Workspace[];
  textOf: (file: string) => string | undefined;
}

/** The part of one project that is reported, from each real path to its path under the root. */
interface Share {
  workspace: Workspace;
  owns: Map<string, string>;
  isInner: (file: string) => boolean;
}

type Part = Pick<Inspection, keyof Analysis | 'errorsElsewhere'>;

/** Reads and analyses every project that the paths touch. Throws for a missing path and for a broken config. */
export function inspect({ cwd: givenCwd, paths = [], config, onProgress }: InspectOptions): Inspection {
  const cwd = realPath(path.resolve(givenCwd));
  const targets = [...new Set((paths.length > 0 ? paths : ['.']).map((name) => existingPath(name, cwd)))];
  const workspaces = findWorkspaces(targets, cwd, config, (location) => new Workspace(location, targets));
  const shares = divide(workspaces, targets);
  const parts = shares.filter(({ owns }) => owns.size > 0).map((share) => analyzeShare(share, onProgress));
  const joined = <T extends { file: string }>(pick: (part: Part) => T[]) => parts.flatMap(pick).sort(byFile);

  const isFilled = (target: string) =>
    shares.some(({ owns }) => owns.has(target) || [...owns.values()].some((listed) => isInside(target, listed)));
  return {
    findings: joined((part) => part.findings),
    spawns: joined((part) => part.spawns),
    memoryWrites: joined((part) => part.memoryWrites),
    subagents: [...new Map(joined((part) => part.subagents).map((one) => [one.id, one])).values()],
    unresolved: joined((part) => part.unresolved),
    errors: joined((part) => part.errors),
    warnings: joined((part) => part.warnings),
    errorsElsewhere: joined((part) => part.errorsElsewhere),
    targets,
    files: shares.flatMap(({ workspace, owns }) => [...owns.keys()].filter((file) => workspace.files.has(file))).sort(),
    notChecked: notCheckedUnder(targets, workspaces),
    skipped: targets.filter((file) => !isFilled(file)).map((file) => ({ file, reason: whySkipped(file, workspaces) })),
    workspaces,
    textOf: (file) => workspaces.find(({ project }) => project.has(file))?.project.textOf(file),
  };
}

/** The projects that hold the targets, and those with a root of their own under a target. */
export function findWorkspaces(
  targets: readonly string[],
  cwd: string,
  config: ConfigSource,
  open: (location: Location) => Workspace,
): Workspace[] {
  const found = new Map<string, Workspace>();
  const pending = [...targets];
  for (const target of pending) {
    const location = locate(target, cwd, config);
    const key = location.only ?? location.root;
    if (found.has(key)) continue;
    const workspace = open(location);
    found.set(key, workspace);
    pending.push(...workspace.innerRoots.filter((root) => targets.some((folder) => isInside(folder, root))));
  }
  return [...found.values()];
}

function existingPath(name: string, cwd: string): string {
  const file = path.resolve(cwd, name);
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    const code = errorCode(error);
    const cause = code === 'ENOENT' || code === 'ENOTDIR' ? 'does not exist' : `cannot be read (${code})`;
    const hint = /[*?{]/.test(name) ? ' Give files and folders, not globs.' : '';
    throw new Error(`${displayPath(cwd, file)} ${cause}.${hint}`, { cause: error });
  }
}

/** Gives each wanted file to the innermost project that holds it. The outer ones still follow calls into it. */
function divide(workspaces: Workspace[], targets: string[]): Share[] {
  const targetSet = new Set(targets);
  const isWanted = (file: string) => findUp(file, (holder) => targetSet.has(holder)) !== undefined;
  const taken = new Set<string>();

  return workspaces.map((workspace) => {
    const { root } = workspace.location;
    const innerRoots = workspaces
      .map(({ location }) => location.root)
      .filter((one) => one !== root && isInside(root, one));
    const isInner = (file: string) => innerRoots.some((inner) => isInside(inner, file));
    const wantsAll = isWanted(root);
    const unreadable = workspace.folderErrors.map(({ file }) => [file, file] as const);
    const owns = new Map<string, string>();
    for (const [file, listed] of [...workspace.files, ...unreadable]) {
      if (taken.has(file) || isInner(listed) || !(wantsAll || isWanted(listed))) continue;
      taken.add(file);
      owns.set(file, listed);
    }
    return { workspace, owns, isInner };
  });
}

function analyzeShare({ workspace, owns, isInner }: Share, onProgress?: OnProgress): Part {
  workspace.load(onProgress);
  const analysis = workspace.project.analyze();
  const errors = [...workspace.readErrors(), ...analysis.errors];
  const isOwn = ({ file }: { file: string }) => owns.has(file);
  const spawns = analysis.spawns.filter(isOwn);
  const memoryWrites = analysis.memoryWrites.filter(isOwn);
  const involved = new Set([
    ...spawns.flatMap(({ reachedBy, starts }) => [...reachedBy, ...starts]),
    ...memoryWrites.flatMap(({ reachedBy }) => reachedBy),
  ]);

  return {
    findings: rateFindings(analysis.findings.filter(isOwn), workspace.policy, (file) => workspace.project.textOf(file)),
    spawns,
    memoryWrites,
    subagents: analysis.subagents.filter((subagent) => isOwn(subagent) || involved.has(subagent.id)),
    unresolved: analysis.unresolved.filter((one) => isOwn(one) || !workspace.project.has(one.file)),
    errors: errors.filter(isOwn),
    warnings: analysis.warnings.filter(isOwn),
    errorsElsewhere: errors.filter((error) => !isOwn(error) && !isInner(error.file)),
  };
}

function notCheckedUnder(targets: string[], workspaces: Workspace[]): string[] {
  const files = new Set(workspaces.flatMap(({ notChecked }) => notChecked));
  return [...files].filter((file) => targets.some((target) => isInside(target, file))).sort();
}

function whySkipped(target: string, workspaces: Workspace[]): string {
  const byRoot = new Map(workspaces.map((workspace) => [workspace.location.root, workspace]));
  const workspace = byRoot.get(findUp(target, (folder) => byRoot.has(folder)) ?? '');
  const isFolder = statOf(target)?.isDirectory() ?? false;
  const otherwise = isFolder
    ? 'holds no JavaScript, TypeScript, Python, shell or agent file that is not ignored'
    : 'is not a file';
  return workspace?.filter.whyNotPath(target, isFolder) ?? otherwise;
}

/** The sort is stable, so each file keeps the analyzer's order. */
function byFile(a: { file: string }, b: { file: string }): number {
  return a.file === b.file ? 0 : a.file < b.file ? -1 : 1;
}
