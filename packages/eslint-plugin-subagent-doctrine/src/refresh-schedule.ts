/** This many different files in a row, each as it is on disk, make a batch run. */
const BATCH_SIZE = 8;
/** A batch run waits this many times as long as the last refresh took. */
const BATCH_PAUSE_FACTOR = 40;

/**
 * Decides when to look at the disk again. In an editor that is before every file. In a batch run it would
 * cost the square of the project's size, so there it gets a small share of the time.
 */
export class RefreshSchedule {
  readonly #run = new Set<string>();
  #due = 0;

  beforeLinting(file: string, differsFromDisk: boolean, refresh: () => void): void {
    if (differsFromDisk || this.#run.has(file)) this.#run.clear();
    this.#run.add(file);
    const start = performance.now();
    if (this.#run.size > BATCH_SIZE && start < this.#due) return;
    refresh();
    const end = performance.now();
    this.#due = end + (end - start) * BATCH_PAUSE_FACTOR;
  }
}
