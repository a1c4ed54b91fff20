import { statOf } from './paths.js';

/** Some file systems count time in steps this long, so a second edit within one leaves the same times. */
const CLOCK_STEP_MS = 2000;

/** What a file or folder looked like just before it was read. */
export class Stamp {
  readonly size: number | undefined;
  readonly #modified: number | undefined;
  readonly #changed: number | undefined;
  readonly #settled: boolean;

  constructor(readonly file: string) {
    const stats = statOf(file);
    this.size = stats?.size;
    this.#modified = stats?.mtimeMs;
    this.#changed = stats?.ctimeMs;
    this.#settled = Date.now() - (stats?.ctimeMs ?? 0) > CLOCK_STEP_MS;
  }

  /** False when the file has changed, and also when it was too new to tell. */
  holds(): boolean {
    if (!this.#settled) return false;
    const stats = statOf(this.file);
    return stats?.size === this.size && stats?.mtimeMs === this.#modified && stats?.ctimeMs === this.#changed;
  }
}
