import type { Policy } from '@subagent-doctrine/policy';
import { guarded, unguarded } from './bypass.js';
import { tellParent } from './exchange.js';
import { inheritedHandoff } from './handoff.js';
import { appendToLog } from './log.js';
import { currentFrame, currentScope, policy, runId, runInFrame, type Scope } from './scope.js';
import type { DoctrineEvent, EventFacts, IgnoredWrite, SubagentResult } from './types.js';
import { describeError, type DoctrineViolation } from './violation.js';

interface Listener {
  publishEvent: (event: DoctrineEvent) => unknown;
  /** A listener has the rights of whoever added it, whoever caused the event. */
  scope: Scope;
  hasFailed?: boolean;
}

export type Subject = Pick<Scope, 'id' | 'parentId' | 'depth' | 'name'>;

/** By subagent, the `TRACEPARENT` that its processes get. The OpenTelemetry adapter fills it. */
export const traceParents = new Map<string | null, string>();

const listeners = new Set<Listener>();
const deliveries: (() => void)[] = [];

export function onEvent(publishEvent: (event: DoctrineEvent) => unknown): () => void {
  if (typeof publishEvent !== 'function') throw new TypeError('onEvent() needs a function.');
  const listener = { publishEvent, scope: currentScope() };
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** `heard` says that a result carries the same news. `project` has the log, if that is not this process's own. */
export function emit({ id, parentId, depth, name }: Subject, facts: EventFacts, heard = false, project?: Policy): void {
  const subject = { id, parentId, subagent_depth: depth, ...(name !== undefined && { name }) };
  publish(
    { version: 1, ...facts, time: new Date().toISOString(), ...subject, run: runId(), pid: process.pid },
    heard,
    project,
  );
}

/** Throws the violation, or only publishes it when "enforce" is off. */
export function enforce(scope: Scope, violation: DoctrineViolation, facts?: { path: string }): void {
  if (policy().config.enforce) throw violation;
  emit(scope, { type: 'violation.tolerated', code: violation.code, ...facts });
}

export function publish(event: DoctrineEvent, heardElsewhere: boolean, project = policy()): void {
  const { hearing = [] } = currentFrame();
  // A listener that records every event in memory would otherwise feed itself for ever.
  const isEcho = /^(?:memory|violation)\./.test(event.type) && hearing.includes(event.type);
  const audience = isEcho ? [] : [...listeners];
  const heard = heardElsewhere || audience.length > 0;
  // The last process that an event reaches logs it, so it is logged once, and from a confined child too.
  if (!tellParent({ event, heard })) {
    unguarded(() => appendToLog(project, event));
    if (!heard) warnOf(event);
  }
  if (audience.length === 0) return;

  // An event that a listener causes waits its turn, so that every listener sees the same order.
  const isDelivering = deliveries.length > 0;
  deliveries.push(...audience.map((listener) => () => deliver(listener, event, [...hearing, event.type])));
  if (isDelivering) return;
  for (const delivery of deliveries) guarded(delivery);
  deliveries.length = 0;
}

/** Puts an ignored write in the subagent's result. False when no result is still to come. */
export function addToResult(scope: Scope, { path, operation, keptAt, virtual }: IgnoredWrite): boolean {
  const key = `${operation} ${path}`;
  const write = { path, operation, ...(keptAt !== undefined && { keptAt }), ...(virtual && { virtual }) };
  if (keptAt !== undefined || !scope.ignoredWrites?.has(key)) scope.ignoredWrites?.set(key, write);
  return scope.ignoredWrites !== undefined;
}

/** For a caller that drops a result: without a listener, nobody would learn what it says about memory. */
export function warnOfDropped({ subagent_depth, ignoredWrites, changedMemory = [] }: SubagentResult<unknown>): void {
  if (listeners.size > 0 || inheritedHandoff()) return;
  for (const write of ignoredWrites) warnOf({ type: 'memory.write_ignored', ...write, subagent_depth });
  for (const path of changedMemory) warnOf({ type: 'memory.changed', path, subagent_depth });
}

function deliver(listener: Listener, event: DoctrineEvent, hearing: string[]): void {
  if (!listeners.has(listener)) return;
  const call = async (): Promise<unknown> => await listener.publishEvent({ ...event });
  runInFrame({ scope: listener.scope, hearing }, call).catch((error: unknown) => {
    if (!listener.hasFailed) warn(`an onEvent listener failed on ${event.type}: ${describeError(error).message}`);
    listener.hasFailed = true;
  });
}

function warnOf(event: EventFacts & Pick<DoctrineEvent, 'subagent_depth'>): void {
  if (event.type === 'memory.write_ignored') {
    const kept = event.keptAt === undefined ? '' : ` What it wrote is kept at ${event.keptAt}.`;
    warn(`ignored ${event.operation} on ${event.path} at level ${event.subagent_depth}.${kept}`);
  } else if (event.type === 'memory.changed') {
    warn(`${event.path} changed around the guard while a level-${event.subagent_depth} subagent ran.`);
  } else if (event.type === 'violation.tolerated') {
    warn(`tolerated ${event.code} at level ${event.subagent_depth}, because "enforce" is off.`);
  }
}

export function warn(message: string): void {
  console.warn(`subagent-doctrine: ${message}`);
}
