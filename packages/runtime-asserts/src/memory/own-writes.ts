// The orchestrator's writes are never changed. They are only told apart from changes that went around the guard.
import path from 'node:path';
import { lazy, memoryRoots, relativeInside } from '@subagent-doctrine/policy';
import { currentFrame, policy } from '../core/scope.js';
import { descriptorOf } from './descriptors.js';
import { layout } from './inventory.js';
import { mayHoldMemory, memoryNamed, memoryOpenAs } from './locate.js';
import type { Operation } from './operations.js';
import { lstat, pathText } from './paths.js';
import { excuseWrite, noteOtherWrite } from './watch.js';

const FIRST = [0];

/** Descriptors that are known not to be memory, until they are closed. */
const ordinaryDescriptors = new Set<number>();
const ordinaryHandles = new WeakSet<object>();

export function forgetDescriptor(descriptor: number): void {
  ordinaryDescriptors.delete(descriptor);
}

/** Returns what to do once the call has ended. An ordinary file is told by its name alone, to keep this cheap. */
export function excuseOwnWrite({ targets = FIRST, reach }: Operation, args: unknown[]): (() => void)[] {
  const afterwards = [];
  const isTree = reach === 'tree' && isFolder(args[0]);
  for (const index of targets) {
    const name = pathText(args[index]);
    const file = name === undefined ? undefined : underPhysicalRoot(path.resolve(name));
    const memory = file === undefined ? openMemory(args[index]) : memoryNamed(file);
    if (memory !== undefined) currentFrame().committing?.add(memory);
    if (memory !== undefined) afterwards.push(excuseWrite(memory, reach === 'tree' && !isTree ? 'entry' : reach));
    else if (file === undefined) continue;
    else if (isTree && mayHoldMemory(file)) afterwards.push(excuseWrite(file, reach));
    else noteOtherWrite(file);
  }
  return afterwards;
}

function openMemory(target: unknown): string | undefined {
  const descriptor = descriptorOf(target);
  if (descriptor === undefined) return undefined;
  const isHandle = typeof target === 'object' && target !== null;
  if (isHandle ? ordinaryHandles.has(target) : ordinaryDescriptors.has(descriptor)) return undefined;
  const memory = memoryOpenAs(descriptor);
  if (memory !== undefined) return memory;
  if (isHandle) ordinaryHandles.add(target);
  else ordinaryDescriptors.add(descriptor);
  return undefined;
}

/** The roots that have a symlink on their way. */
const linkedRoots = lazy(() =>
  memoryRoots(policy())
    .map(({ root }, index) => ({ given: root, real: layout().roots[index]?.root ?? root }))
    .filter(({ given, real }) => given !== real),
);

function underPhysicalRoot(file: string): string {
  for (const { given, real } of linkedRoots()) {
    const relative = relativeInside(given, file);
    if (relative !== undefined) return path.join(real, relative);
  }
  return file;
}

function isFolder(target: unknown): boolean {
  return lstat(pathText(target) ?? '')?.isDirectory() === true;
}
