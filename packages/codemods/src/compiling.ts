// Rewrites a project again without the edits that the compiler refuses, until it refuses none.
import path from 'node:path';
import { Rewrite, type Attempt, type FindTasks } from './rewrite.js';
import type { Scope } from './scope.js';
import { findTsconfig, isTypeChecked } from './tsconfig.js';
import type { AddedError } from './type-errors.js';

/** Only such code can fail because a type has one more optional key. */
const LISTS_KEYS = /\bkeyof\b|\bRequired</;

export async function rewriteUntilItCompiles(given: Scope, steps: FindTasks[], checksTypes: boolean): Promise<Rewrite> {
  const dropped = new Map<string, string>();
  const scope = { ...given };
  for (;;) {
    scope.revisions.undoAll();
    const rewrite = new Rewrite(scope, dropped);
    for (const step of steps) await rewrite.settle(step);
    rewrite.removeOrphans();

    const files = checksTypes ? filesAtRisk(rewrite, scope) : [];
    const errors = files.length > 0 ? (await import('./type-errors.js')).addedErrors(files, scope) : [];
    if (errors.length === 0) return rewrite;

    const blamed = errors.map((error) => ({ error, causes: causesOf(error, rewrite.applied) }));
    // An error far from any site may come from a type's new key, and a spread at the call does without that.
    if (rewrite.retyped.size > 0 && blamed.some(({ causes }) => !causes)) {
      scope.extendsTypes = false;
      continue;
    }
    const placed = blamed.filter(({ causes }) => causes);
    for (const { error, causes } of (placed.length > 0 ? placed : blamed).toReversed()) {
      const inFile = rewrite.applied.filter(({ file }) => file === error.file);
      for (const { key } of causes ?? (inFile.length > 0 ? inFile : rewrite.applied))
        dropped.set(key, `Its edit would not compile. ${error.message}`);
    }
  }
}

function filesAtRisk({ retyped }: Rewrite, { revisions, workspace }: Scope): string[] {
  const textOf = (file: string): string => revisions.textOf(file) ?? '';
  const dependents =
    retyped.size > 0 ? [...workspace.files.keys()].filter((file) => LISTS_KEYS.test(textOf(file))) : [];
  return [...new Set([...revisions.files, ...dependents])].filter(
    (file) => /\.[cm]?[jt]sx?$/.test(file) && isTypeChecked(file, textOf(file), findTsconfig(path.dirname(file))),
  );
}

/** The sites in the smallest piece of code around an error that has any. */
function causesOf({ file, spans }: AddedError, applied: Attempt[]): Attempt[] | undefined {
  const own = applied.filter((attempt) => attempt.file === file);
  const near = spans.map((span) => own.filter(({ start, end }) => start <= span.end && span.start <= end));
  // An import that is all new serves every site of its file.
  const isInNewStatement = spans.every(({ start, end }) => start === end);
  return [...near, isInNewStatement ? own : []].find((attempts) => attempts.length > 0);
}
