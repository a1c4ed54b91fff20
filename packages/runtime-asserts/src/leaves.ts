// A subagent's leaf budget. It lives in memory until a second process belongs to the subagent, and in files from then on.
import fs from 'node:fs';
import { unguarded } from './bypass.js';
import { exchangeFile, makeExchangeFolder } from './process/exchange.js';
import type { Scope } from './scope.js';
import { hasFreeSlot, takeSlot } from './slots.js';
import { errorCode } from './violation.js';

export function announcedTotal(scope: Scope): number | undefined {
  if (!scope.shared) return scope.fanOut?.total;
  const file = exchangeFile(scope.id, 'fan-out');
  return fs.existsSync(file) ? Number(fs.readFileSync(file, 'utf8')) : undefined;
}

/** False when an earlier announcement has fixed the total. */
export function fixTotal(scope: Scope, total: number): boolean {
  if (scope.shared) return unguarded(() => writeOnce(exchangeFile(scope.id, 'fan-out'), String(total)));
  if (scope.fanOut) return false;
  scope.fanOut = { total, used: 0 };
  return true;
}

export function hasLeaf(scope: Scope, total: number): boolean {
  return scope.shared ? hasFreeSlot(exchangeFile(scope.id, 'leaf'), total) : (scope.fanOut?.used ?? total) < total;
}

export function takeLeaf(scope: Scope, total: number): boolean {
  if (scope.shared) return takeSlot(exchangeFile(scope.id, 'leaf'), total);
  if (!scope.fanOut || scope.fanOut.used >= total) return false;
  scope.fanOut.used++;
  return true;
}

export function shareLeaves(scope: Scope): void {
  if (scope.shared) return;
  scope.shared = true;
  if (!scope.fanOut) return;
  const { total, used } = scope.fanOut;
  fixTotal(scope, total);
  for (let leaf = 0; leaf < used; leaf++) takeLeaf(scope, total);
}

/** A link appears whole and fails if the name is taken, so no reader meets a half-written file. */
function writeOnce(file: string, text: string): boolean {
  const draft = `${file}-${crypto.randomUUID()}`;
  makeExchangeFolder();
  fs.writeFileSync(draft, text);
  try {
    fs.linkSync(draft, file);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    fs.unlinkSync(draft);
  }
}
