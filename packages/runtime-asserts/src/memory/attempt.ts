import fs from 'node:fs';
import path from 'node:path';
import { addToResult, emit } from '../events.js';
import { isOrchestrator, policy, type Scope } from '../scope.js';
import type { IgnoredWrite } from '../types.js';
import { DoctrineViolation } from '../violation.js';
import { layout, recentInventory } from './inventory.js';
import { isInside } from './locate.js';
import { lstat } from './paths.js';

/** The folder in a subagent's `tempDir` that mirrors the memory root. */
export const KEPT_FOLDER = '.kept';

export function writeViolation(scope: Scope, file: string): DoctrineViolation {
  const rule = isOrchestrator(scope)
    ? 'With "memory.strict", write it inside commitMemory().'
    : `Level ${scope.depth} may not write it. Write under ${scope.tempDir} and return the result.`;
  return new DoctrineViolation('MEMORY_WRITE', `${file} is canonical memory. ${rule}`);
}

/** One `fs` call by code that may not write memory. Every `file` here is a canonical path. */
export class Attempt {
  /** What to do once the call has ended, so that a listener finds the kept copy written. */
  readonly afterwards: (() => void)[] = [];

  constructor(
    private readonly scope: Scope,
    private readonly operation: string,
  ) {}

  /** Reports a write that has no content to keep. */
  ignore(file: string, belief?: 'made' | 'removed'): void {
    this.throwIfConfigured(file);
    if (belief) this.believe(file, belief);
    this.report({ path: file, operation: this.operation });
  }

  /** Reports a write, and returns the private copy that it should go to. */
  keep(file: string, start: 'from the original' | 'empty' = 'from the original'): string {
    this.throwIfConfigured(file);
    const keptAt = this.keptPath(file);
    fs.mkdirSync(path.dirname(keptAt), { recursive: true });
    if (this.isRemoved(file)) {
      if (!lstat(keptAt)?.isDirectory()) fs.rmSync(keptAt, { force: true });
    } else if (start === 'from the original' && !lstat(keptAt)) {
      const original = fs.statSync(file, { throwIfNoEntry: false });
      if (original?.isDirectory()) fs.mkdirSync(keptAt);
      else if (original?.isFile()) fs.copyFileSync(file, keptAt, fs.constants.COPYFILE_FICLONE);
    }
    this.believe(file, 'made');
    this.report({ path: file, operation: this.operation, keptAt });
    return keptAt;
  }

  keptPath(file: string): string {
    return path.join(this.scope.tempDir, KEPT_FOLDER, path.relative(layout().memoryRoot, file));
  }

  /** The physical folder of the kept copies. */
  keptFolder(): string {
    return path.join(layout().tempRoot, path.basename(this.scope.tempDir), KEPT_FOLDER);
  }

  /** The kept copy where there is one, else the original. */
  latest(file: string): string {
    const keptAt = this.keptPath(file);
    const kept = isInside(layout().memoryRoot, file) ? lstat(keptAt) : undefined;
    return kept && !(kept.isDirectory() && lstat(file)) ? keptAt : file;
  }

  /** Whether the caller has reason to think that the path exists. */
  seemsToExist(file: string): boolean {
    return this.scope.beliefs?.get(file) === 'made' || lstat(this.latest(file)) !== undefined;
  }

  isRemoved(file: string): boolean {
    return this.scope.beliefs?.get(file) === 'removed';
  }

  /** Reports the removal of a file, or of a folder and all that it holds. */
  remove(file: string): void {
    this.ignore(file, 'removed');
    const known = [...recentInventory().signatures.keys(), ...(this.scope.beliefs?.keys() ?? [])];
    for (const inner of known) if (isInside(file, inner)) this.believe(inner, 'removed');
  }

  private believe(file: string, belief: 'made' | 'removed'): void {
    (this.scope.beliefs ??= new Map()).set(file, belief);
  }

  private throwIfConfigured(file: string): void {
    if (policy().config.memory.onWrite !== 'throw') return;
    const write = { path: file, operation: this.operation };
    addToResult(this.scope, write);
    emit(this.scope, { type: 'memory.write_ignored', ...write }, true);
    throw writeViolation(this.scope, file);
  }

  private report(write: IgnoredWrite): void {
    const heard = addToResult(this.scope, write);
    this.afterwards.push(() => emit(this.scope, { type: 'memory.write_ignored', ...write }, heard));
  }
}
