// The net under the shell parser, which cannot know every program that writes: memory is compared around a command.
import fs from 'node:fs';
import path from 'node:path';
import { changesBetween } from '@subagent-doctrine/runtime-asserts/internal';
import { entriesOf, statOf, UNKNOWN, type Write } from '@subagent-doctrine/shell';
import { identify } from './caller.js';
import { readJson, readText } from './files.js';
import { openMemory, overlap, physical } from './memory.js';
import type { Situation } from './situation.js';

/** Outside the project where it can be, so that the command does not meet its own watch. */
function watchFolder({ call, host, policy }: Situation): string {
  const session = call.transcriptPath?.replace(/\.jsonl$/, '');
  if (session !== undefined) return path.join(session, `subagent-doctrine-${host.name}`);
  return path.join(policy.tempRoot, 'watches', encodeURIComponent(`${host.name}-${call.sessionId ?? ''}`));
}

/** A watch is a file with a snapshot of memory. Beside it, another lists what the orchestrator has written since. */
const watchFile = (situation: Situation, name = situation.call.toolUseId ?? 'call'): string =>
  path.join(watchFolder(situation), `${encodeURIComponent(name)}.json`);
const excusesOf = (watch: string): string => `${watch}.excused`;

/** What an agent's background commands share, until it stops. */
export const backgroundWatch = ({ call }: Situation): string => `background-${call.agentId ?? 'session'}`;

export function startWatch(situation: Situation, name?: string): void {
  const signatures = Object.fromEntries(openMemory(situation).snapshot());
  fs.mkdirSync(watchFolder(situation), { recursive: true });
  fs.writeFileSync(watchFile(situation, name), JSON.stringify(signatures));
}

/** Publishes each change to memory since the watch began, and returns the files. */
export async function endWatch(situation: Situation, name?: string): Promise<string[]> {
  const { call, host, policy, session } = situation;
  const watch = watchFile(situation, name);
  const began = statOf(watch)?.mtimeMs;
  if (began === undefined) return [];
  const before = new Map(Object.entries(readJson(watch) as Record<string, string>));
  const excused = readText(excusesOf(watch))?.split('\n').filter(Boolean) ?? [];
  for (const file of [watch, excusesOf(watch)]) fs.rmSync(file, { force: true });

  const changed = changesBetween(before, openMemory(situation).snapshot())
    // In a very large tree an untouched file can come into view, or leave it.
    .filter((file) => (statOf(file)?.ctimeMs ?? began) >= began)
    .filter((file) => !excused.some((written) => overlap(written, physical(file))));
  if (changed.length === 0) return [];
  const caller = await identify(call, session);
  for (const file of changed) host.publish(policy, caller, { type: 'memory.changed', path: file });
  return changed;
}

/** Keeps the orchestrator's writes from being laid to the commands that are running meanwhile. */
export function excuseWrites(situation: Situation, writesOf: (situation: Situation) => Write[]): void {
  const folder = watchFolder(situation);
  const watches = entriesOf(folder).filter(({ name }) => name.endsWith('.json'));
  if (watches.length === 0) return;
  const files = writesOf(situation)
    .filter(({ file }) => !file.startsWith(UNKNOWN))
    .map(({ file }) => physical(file.replace(new RegExp(`[^/]*${UNKNOWN}.*`, 's'), '')));
  for (const { name } of watches) fs.appendFileSync(excusesOf(path.join(folder, name)), `${files.join('\n')}\n`);
}

/** A call that the user refused, or an agent that was killed, leaves its watch behind. */
export function dropWatches(situation: Situation): void {
  fs.rmSync(watchFolder(situation), { recursive: true, force: true });
}
