import type { OnProgress } from '@subagent-doctrine/analyzer';

const QUIET_MS = 400;
const FRAME_MS = 80;
const BAR_WIDTH = 24;
const ERASE_LINE = '\r\u001B[2K';

type Terminal = Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'write'>;

/** Runs a job under a bar that appears only in a terminal, and only once the job has proved long. */
export function withProgress<T>(job: (onProgress?: OnProgress) => T, terminal: Terminal = process.stderr): T {
  if (!terminal.isTTY || process.env.TERM === 'dumb') return job();
  let nextFrame = performance.now() + QUIET_MS;
  let frames = 0;

  function draw(done: number, total: number): void {
    // The last frame stays up while the calls are followed, so it is never skipped.
    if (performance.now() < nextFrame && !(frames > 0 && done === total)) return;
    nextFrame = performance.now() + FRAME_MS;
    frames++;
    const bar = '█'.repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '░');
    const line = `${bar} ${done}/${total} files${done === total ? ', following calls' : ''}`;
    terminal.write(ERASE_LINE + line.slice(0, (terminal.columns || 80) - 1));
  }

  function erase(): void {
    if (frames > 0) terminal.write(ERASE_LINE);
  }

  try {
    const result = job(draw);
    if (result instanceof Promise) result.then(erase, erase);
    return result;
  } finally {
    erase();
  }
}
