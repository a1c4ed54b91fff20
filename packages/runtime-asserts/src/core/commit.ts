// Only the orchestrator writes canonical memory.
import { emit, enforce } from './events.js';
import { currentFrame, isOrchestrator, runInFrame, type Scope } from './scope.js';
import { DoctrineViolation } from './violation.js';

export function commitMemory<T>(write: () => T): T {
  const frame = currentFrame();
  assertMayCommit(frame.scope);
  const committing = new Set<string>();
  const committed = <V>(value: V): V => {
    emit(frame.scope, { type: 'memory.committed', paths: [...committing] });
    return value;
  };
  const value = runInFrame({ ...frame, committing }, write);
  return value instanceof Promise ? (value.then(committed) as T) : committed(value);
}

export function assertMayCommit(scope: Scope): void {
  if (isOrchestrator(scope)) return;
  const rule = `Only the orchestrator commits memory, and this is level ${scope.depth}.`;
  enforce(scope, new DoctrineViolation('MEMORY_WRITE', `${rule} Return the result to it.`));
}

export function writeViolation(scope: Scope, file: string): DoctrineViolation {
  const rule = isOrchestrator(scope)
    ? 'With "memory.strict", write it inside commitMemory().'
    : `Level ${scope.depth} may not write it. Write under ${scope.tempDir} and return the result.`;
  return new DoctrineViolation('MEMORY_WRITE', `${file} is canonical memory. ${rule}`);
}
