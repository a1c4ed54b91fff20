import fs from 'node:fs';
import path from 'node:path';
import { writeViolation } from '../core/commit.js';
import { addToResult, emit } from '../core/events.js';
import { policy, type Scope } from '../core/scope.js';
import type { IgnoredWrite } from '../core/types.js';
import { layout, recentInventory, rootIndexOf } from './inventory.js';
import { basePath, KEPT_FOLDER } from './kept.js';
import { isInside } from './locate.js';
import { lstat } from './paths.js';

/** Thrown before anything has been diverted, when the call is to go ahead because "enforce" is off. */
export class Tolerated extends Error {}

type Start = 'from the original' | 'at its end' | 'empty';

/** One `fs` call by code that may not write memory. Every `file` here is a canonical path. */
export class Attempt {
  /** What to do once the call has ended, so that a listener finds the kept copy written. */
  readonly afterwards: ((value?: unknown) => void)[] = [];

  constructor(
    private readonly scope: Scope,
    readonly operation: string,
    private readonly isVirtual = false,
  ) {}

  /** Reports a write that has no content to keep. */
  ignore(file: string, belief?: 'made' | 'removed'): void {
    this.throwIfConfigured(file);
    if (belief) this.believe(file, belief);
    this.report(this.describe(file));
  }

  /** Reports a write, and returns the private copy that it should go to. */
  keep(file: string, start: Start = 'from the original'): string {
    const keptAt = this.keptPath(file);
    this.keepAt(file, keptAt, () => this.prepareCopy(file, keptAt, start));
    return keptAt;
  }

  keepAt(file: string, keptAt: string, prepare: () => void): void {
    this.throwIfConfigured(file);
    try {
      fs.mkdirSync(path.dirname(keptAt), { recursive: true });
      prepare();
    } catch (error) {
      // The disk may be full. The caller gets that error, and the orchestrator still hears of the write.
      this.report(this.describe(file));
      throw error;
    }
    this.believe(file, 'made');
    this.report({ ...this.describe(file), keptAt });
  }

  /** True when "enforce" is off. The write has then been reported, and should go ahead. */
  tolerates(file: string): boolean {
    if (policy().config.enforce) return false;
    this.afterwards.push(() => emit(this.scope, { type: 'violation.tolerated', code: 'MEMORY_WRITE', path: file }));
    return true;
  }

  /** Each root of `memory.also` has a numbered folder among the copies. */
  keptPath(file: string): string {
    const index = Math.max(rootIndexOf(file), 0);
    const relative = path.relative(layout().roots[index]?.root ?? '', file);
    return path.join(this.scope.tempDir, KEPT_FOLDER, index === 0 ? '' : `.also-${index}`, relative);
  }

  /** The physical folder of the kept copies. */
  keptFolder(): string {
    return path.join(layout().tempRoot, path.basename(this.scope.tempDir), KEPT_FOLDER);
  }

  /** The kept copy where there is one, else the original. */
  latest(file: string): string {
    const keptAt = this.keptPath(file);
    const kept = rootIndexOf(file) === -1 ? undefined : lstat(keptAt);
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

  private prepareCopy(file: string, keptAt: string, start: Start): void {
    if (!lstat(keptAt)) this.saveBase(file, keptAt, start);
    if (this.isRemoved(file)) {
      if (!lstat(keptAt)?.isDirectory()) fs.rmSync(keptAt, { force: true });
    } else if (start !== 'empty' && !lstat(keptAt)) {
      const original = fs.statSync(file, { throwIfNoEntry: false });
      if (original?.isDirectory()) fs.mkdirSync(keptAt);
      else if (original?.isFile()) fs.copyFileSync(file, keptAt, fs.constants.COPYFILE_FICLONE);
    }
  }

  /** A merge needs the original, and its age. A file that the subagent makes has none, unless it appends to it. */
  private saveBase(file: string, keptAt: string, start: Start): void {
    const base = basePath(this.scope.tempDir, keptAt);
    fs.mkdirSync(path.dirname(base), { recursive: true });
    const original = fs.existsSync(file) ? fs.statSync(file) : undefined;
    if (original?.isFile()) {
      fs.copyFileSync(file, base, fs.constants.COPYFILE_FICLONE);
      fs.utimesSync(base, original.atime, original.mtimeMs / 1000);
    } else if (start === 'at its end') fs.writeFileSync(base, '');
  }

  private describe(file: string): IgnoredWrite {
    return { path: file, operation: this.operation, ...(this.isVirtual && { virtual: true }) };
  }

  private believe(file: string, belief: 'made' | 'removed'): void {
    (this.scope.beliefs ??= new Map()).set(file, belief);
  }

  private throwIfConfigured(file: string): void {
    if (this.tolerates(file)) throw new Tolerated();
    if (policy().config.memory.onWrite !== 'throw') return;
    const write = this.describe(file);
    addToResult(this.scope, write);
    emit(this.scope, { type: 'memory.write_ignored', ...write }, true);
    throw writeViolation(this.scope, file);
  }

  private report(write: IgnoredWrite): void {
    const heard = addToResult(this.scope, write);
    this.afterwards.push(() => emit(this.scope, { type: 'memory.write_ignored', ...write }, heard));
  }
}
