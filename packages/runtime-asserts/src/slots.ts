import fs from 'node:fs';
import { unguarded } from './bypass.js';
import { errorCode } from './violation.js';

/**
 * Takes one of `total` slots, the files `<prefix>-1` and so on, in a folder that exists. Creating a file with O_EXCL
 * is atomic, so exactly `total` calls succeed however many processes race.
 */
export function takeSlot(prefix: string, total: number): boolean {
  for (let slot = 1; slot <= total; slot++) {
    try {
      unguarded(() => fs.closeSync(fs.openSync(`${prefix}-${slot}`, 'wx')));
      return true;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
  return false;
}

export function hasFreeSlot(prefix: string, total: number): boolean {
  // Slots are taken in order.
  return total > 0 && !fs.existsSync(`${prefix}-${total}`);
}
