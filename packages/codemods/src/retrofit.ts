import path from 'node:path';
import { displayPath, inspect, Lines, realPath, type Binding, type Place } from '@subagent-doctrine/analyzer';
import { kitSpecifier } from '@subagent-doctrine/edits';
import { memoize } from '@subagent-doctrine/policy';
import { rewriteUntilItCompiles } from './compiling.js';
import { writeChanges } from './files.js';
import { assertCleanTrees } from './git.js';
import { diffOf, patchOf } from './patches.js';
import type { FileChange, Remark, RetrofitOptions, RetrofitResult } from './result.js';
import type { Revisions } from './revisions.js';
import { scopesOf, type Scope } from './scope.js';
import { credentialTasks, depthTasks, findingsIn, isDecision, placeKey, wrapTasks } from './sites.js';

type Outcome = Omit<RetrofitResult, 'preload'>;

const UNSEEN = 'Its depth does not come from the runtime.';

/**
 * Gives every spawn under the paths a depth that the runtime computes.
 * Rejects, with nothing written, for a broken config, paths with no files, and a dirty git tree.
 */
export async function retrofit(options: RetrofitOptions = {}): Promise<RetrofitResult> {
  const cwd = realPath(path.resolve(options.cwd ?? '.'));
  const inspection = inspect({ ...options, cwd });
  if (inspection.files.length + inspection.errors.length === 0) {
    const reasons = inspection.skipped.map(
      ({ file, reason }) => `${file === cwd ? 'this folder' : displayPath(cwd, file)} ${reason}`,
    );
    throw new Error(`No files to fix: ${reasons.join('; ')}.`);
  }
  if (!options.dryRun && !options.force)
    assertCleanTrees([...new Set(inspection.files.map((file) => path.dirname(file)))]);

  const outcomes: Outcome[] = [];
  for (const scope of scopesOf(inspection, options)) outcomes.push(await rewriteProject(scope, cwd, options));
  const joined = <T extends { file: string }>(pick: (outcome: Outcome) => T[]): T[] =>
    outcomes.flatMap(pick).sort(byFile);
  const changes = joined((outcome) => outcome.changes);
  const unwritten = options.dryRun ? [] : await writeChanges(changes);

  return {
    changes: changes.filter(({ file }) => !unwritten.some((error) => error.file === file)),
    left: joined((outcome) => outcome.left),
    bound: joined((outcome) => outcome.bound),
    counted: joined((outcome) => outcome.counted),
    unbound: joined((outcome) => outcome.unbound),
    unresolved: joined((outcome) => outcome.unresolved),
    unfollowed: joined((outcome) => outcome.unfollowed),
    decisions: joined((outcome) => outcome.decisions),
    errors: [...inspection.errors, ...joined((outcome) => outcome.errors), ...unwritten],
    missingPackages: [...new Set(outcomes.flatMap((outcome) => outcome.missingPackages))].sort(),
    preload: kitSpecifier(changes[0]?.file ?? path.join(cwd, 'package.json'), 'runtime-asserts/register').specifier,
  };
}

async function rewriteProject(scope: Scope, cwd: string, options: RetrofitOptions): Promise<Outcome> {
  const { dryRun = false, stripCredentials = false, checkTypes = true } = options;
  const {
    workspace: { project },
    files,
    revisions,
  } = scope;
  const steps = stripCredentials ? [depthTasks, wrapTasks, credentialTasks] : [depthTasks, wrapTasks];
  const rewrite = await rewriteUntilItCompiles(scope, steps, checkTypes);

  const originalLines = memoize((file: string) => new Lines(revisions.originalOf(file) ?? ''));
  const remark = ({ file, line, start }: Place, message: string): Remark => {
    if (!dryRun || revisions.originalOf(file) === revisions.textOf(file)) return { file, line, message };
    return { file, line: originalLines(file).positionOf(revisions.originalOffset(file, start)).line, message };
  };
  const tasks = steps.flatMap((step) => step(project, files));
  const left = tasks.filter(({ isOptional }) => !isOptional);
  const taskAt = new Map(tasks.map((task) => [placeKey(task.reportedAt), task]));
  const bindings = project.bindings().filter(({ file }) => files.has(file));
  const whyUnbound = (binding: Binding): string => {
    const task = taskAt.get(placeKey(binding));
    return binding.obstacle ?? (task ? rewrite.reasonFor(task) : UNSEEN);
  };
  const analysis = project.analyze();
  const unresolved = analysis.unresolved.filter(({ file }) => files.has(file));
  const spawnsAt = new Set(analysis.spawns.map(placeKey));
  return {
    changes: revisions.files.map((file) => changeOf(file, revisions, rewrite.edited.get(file)?.size ?? 0, cwd)),
    left: left.map((task) => remark(task.reportedAt, rewrite.reasonFor(task))),
    bound: bindings.flatMap((each) => (each.holds === 'child' ? remark(each, 'Its child runs at its own level.') : [])),
    counted: bindings.flatMap((each) => (each.holds === 'spawn' ? remark(each, 'Its child runs elsewhere.') : [])),
    unbound: bindings.flatMap((each) => (each.holds === 'nothing' ? remark(each, whyUnbound(each)) : [])),
    unresolved: unresolved.filter((site) => spawnsAt.has(placeKey(site))).map((site) => remark(site, site.reason)),
    unfollowed: unresolved.filter((site) => !spawnsAt.has(placeKey(site))).map((site) => remark(site, site.reason)),
    decisions: findingsIn(project, files)
      .filter((finding) => isDecision(finding, stripCredentials))
      .map((finding) => ({ ...remark(finding, finding.problem), rule: finding.rule })),
    errors: [...rewrite.errors].map(([file, message]) => ({ file, line: 1, message })),
    missingPackages: [...rewrite.parts].flatMap(([file, parts]) =>
      parts.flatMap((part) => kitSpecifier(file, part).missingPackage ?? []),
    ),
  };
}

function changeOf(file: string, revisions: Revisions, sites: number, cwd: string): FileChange {
  const [before = '', after = ''] = [revisions.originalOf(file), revisions.textOf(file)];
  return {
    file,
    sites,
    before,
    after,
    get diff() {
      return diffOf({ file, before, after }, cwd);
    },
    get patch() {
      return patchOf({ file, before, after }, cwd);
    },
  };
}

const byFile = (a: { file: string }, b: { file: string }): number => (a.file === b.file ? 0 : a.file < b.file ? -1 : 1);
