// A subagent's announcement and its leaves. They are in files for as long as other processes belong to the subagent.
import fs from 'node:fs';
import { unguarded } from './bypass.js';
import { exchangeFile, makeExchangeFolder } from './exchange.js';
import type { Scope } from './scope.js';
import { Counter } from './slots.js';
import { errorCode } from './violation.js';

export function announcedTotal(scope: Scope): number | undefined {
  if (!scope.shared) return scope.announced;
  const file = exchangeFile(scope.id, 'fan-out');
  return fs.existsSync(file) ? Number(fs.readFileSync(file, 'utf8')) : undefined;
}

/** False when an earlier announcement has fixed the total. */
export function fixTotal(scope: Scope, total: number): boolean {
  if (scope.shared) return unguarded(() => writeOnce(exchangeFile(scope.id, 'fan-out'), String(total)));
  if (scope.announced !== undefined) return false;
  scope.announced = total;
  return true;
}

export function leavesOf(scope: Scope): Counter {
  return (scope.leaves ??= new Counter(scope.shared ? exchangeFile(scope.id, 'leaves') : undefined));
}

export function shareLeaves(scope: Scope): void {
  if (scope.shared) return;
  leavesOf(scope).moveTo(exchangeFile(scope.id, 'leaves'));
  scope.shared = true;
  if (scope.announced !== undefined) fixTotal(scope, scope.announced);
}

/** Reads the files back, so that they can be removed. */
export function unshareLeaves(scope: Scope): void {
  scope.announced = announcedTotal(scope);
  leavesOf(scope).moveBack();
  scope.shared = false;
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
    fs.rmSync(draft, { force: true });
  }
}
