// Leaves and `limits` are counted in files: each plugin call is a process of its own, and a session can be resumed.
import fs from 'node:fs';
import path from 'node:path';
import { hasFreeSlot, takeSlot } from '@subagent-doctrine/runtime-asserts/internal';
import { entriesOf } from '@subagent-doctrine/shell';
import { readRecord } from './caller.js';
import { readText } from './files.js';
import type { Situation } from './situation.js';

export function leafFolder({ call, host, policy }: Situation): string {
  const owner = encodeURIComponent(`${host.name}-${call.sessionId ?? ''}-${call.agentId ?? 'session'}`);
  return path.join(policy.tempRoot, 'leaves', owner);
}

export function limitsFolder({ call, host, policy }: Situation): string {
  return path.join(policy.tempRoot, 'limits', encodeURIComponent(`${host.name}-${call.sessionId ?? ''}`));
}

function slots(situation: Situation, name: string): string {
  const folder = limitsFolder(situation);
  fs.mkdirSync(folder, { recursive: true });
  return path.join(folder, name);
}

/** False past `limits.total`. */
export function countSpawn(situation: Situation): boolean {
  const { total } = situation.policy.config.limits;
  return total === undefined || takeSlot(slots(situation, 'spawn'), total);
}

export function hasSpawnsLeft(situation: Situation): boolean {
  const { total } = situation.policy.config.limits;
  return total === undefined || hasFreeSlot(slots(situation, 'spawn'), total);
}

/**
 * Takes one of the places that `limits.running` allows. A place is a file that names its holder: the call, and then
 * the agent if that goes on in the background.
 */
export function takePlace(situation: Situation): boolean {
  const { call, policy } = situation;
  const { running } = policy.config.limits;
  if (running === undefined) return true;
  // No hook is called when an agent is killed or runs out of turns.
  freePlaces(situation, (holder) => readRecord(call, holder)?.finished === true);
  const prefix = slots(situation, 'running');
  for (let place = 1; place <= running; place++) {
    try {
      fs.writeFileSync(`${prefix}-${place}`, call.toolUseId ?? 'call', { flag: 'wx' });
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
  return false;
}

/** Hands the current call's place to the agent that it has left running. */
export function passPlace(situation: Situation, agentId: string): void {
  for (const file of placesOf(situation, (holder) => holder === situation.call.toolUseId))
    fs.writeFileSync(file, agentId);
}

export function freePlaces(situation: Situation, isDone: (holder: string) => boolean): void {
  for (const file of placesOf(situation, isDone)) fs.rmSync(file, { force: true });
}

function placesOf(situation: Situation, matches: (holder: string) => boolean): string[] {
  if (situation.policy.config.limits.running === undefined) return [];
  const folder = limitsFolder(situation);
  const files = entriesOf(folder).flatMap(({ name }) => (name.startsWith('running-') ? path.join(folder, name) : []));
  return files.filter((file) => matches(readText(file) ?? ''));
}
