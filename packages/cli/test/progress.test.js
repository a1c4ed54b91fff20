import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { withProgress } from '../dist/terminal/progress.js';

const ERASE = '\r\u001B[2K';

function framesOf({ isTTY = true, columns = 80, millisecondsPerFile }) {
  const frames = [];
  const job = (onProgress) => {
    for (let done = 1; done <= 4; done++) {
      vi.advanceTimersByTime(millisecondsPerFile);
      onProgress?.(done, 4);
    }
  };
  withProgress(job, { isTTY, columns, write: (text) => frames.push(text) });
  return frames;
}

beforeEach(() => vi.useFakeTimers().stubEnv('TERM', 'xterm'));
afterEach(() => vi.useRealTimers().unstubAllEnvs());

test('a long run in a terminal shows a bar, then erases it', () => {
  expect(framesOf({ millisecondsPerFile: 150 })).toEqual([
    `${ERASE}${'█'.repeat(18)}${'░'.repeat(6)} 3/4 files`,
    `${ERASE}${'█'.repeat(24)} 4/4 files, following calls`,
    ERASE,
  ]);
});

test('the bar never wraps', () => {
  expect(framesOf({ columns: 10, millisecondsPerFile: 500 })[0]).toHaveLength(ERASE.length + 9);
});

test('a short run and a pipe show none', () => {
  expect(framesOf({ millisecondsPerFile: 10 })).toEqual([]);
  expect(framesOf({ isTTY: false, millisecondsPerFile: 500 })).toEqual([]);
});
