// deepagents keeps files in graph state, a store or a sandbox, where the guard on `fs` does not see them.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DoctrineViolation } from '@subagent-doctrine/runtime-asserts';
import { virtualMemory } from '@subagent-doctrine/runtime-asserts/internal';
import type { BackendProtocolV2 as Backend } from 'deepagents';

type Files = Record<string, { content?: unknown } | null>;
type Change = (kept: string | undefined) => string | Uint8Array;

const guarded = new WeakSet<object>();

/**
 * Takes canonical files out of the state that a subagent hands back, and reports those that it changed. `isWhole`
 * says that it hands back every file, so that a missing one was deleted.
 */
export function withoutMemoryChanges(result: unknown, parentState: unknown, isWhole: boolean): unknown {
  const update = (result as { update?: { files?: Files } } | undefined)?.update;
  const after = update?.files;
  if (!after) return result;
  const before = (parentState as { files?: Files } | undefined)?.files ?? {};
  const { isGuardedPath, ignoreVirtualWrite } = virtualMemory();

  function isHeldBack(name: string): boolean {
    if (!isGuardedPath(name)) return false;
    const file = after?.[name];
    // Even an unchanged copy stays behind, or it would undo what the parent has written since.
    if (isDeepStrictEqual(file, before[name])) return true;
    if (file) return ignoreVirtualWrite(name, 'write_file', () => textOf(file));
    return (file === undefined && !isWhole) || ignoreVirtualWrite(name, 'delete');
  }
  const heldBack = Object.keys({ ...before, ...after }).filter(isHeldBack);
  update.files = Object.fromEntries(Object.entries(after).filter(([name]) => !heldBack.includes(name)));
  return result;
}

/** Returns a backend, or a factory of one, that ignores a subagent's writes to canonical paths. */
export function guardBackend(given: object): object {
  if (guarded.has(given) || isOnDisk(given)) return given;
  const guard = typeof given === 'function' ? guardFactory(given as (runtime: unknown) => unknown) : proxyOf(given);
  guarded.add(guard);
  return guard;
}

function guardFactory(create: (runtime: unknown) => unknown): object {
  return (runtime: unknown) => {
    const backend = create(runtime);
    return backend instanceof Promise ? backend.then(guardBackend) : guardBackend(backend as object);
  };
}

function proxyOf(backend: object): object {
  const writers: Record<PropertyKey, unknown> = writersOf(backend as Backend);
  return new Proxy(backend, {
    get(_, name) {
      const value: unknown = Reflect.get(backend, name);
      if (typeof value !== 'function' || name === 'constructor') return value;
      return Object.hasOwn(writers, name) ? writers[name] : (value.bind(backend) as unknown);
    },
  });
}

function writersOf(backend: Backend) {
  const isGuarded = (name: string) => virtualMemory().isGuardedPath(name) && !isOnDisk(routeOf(backend, name));

  /** The answer for a write that is ignored or refused. Undefined when it is to go ahead. */
  function ignore(name: string, operation: string, change?: Change) {
    try {
      return virtualMemory().ignoreVirtualWrite(name, operation, change) ? { path: name } : undefined;
    } catch (error) {
      if (error instanceof DoctrineViolation) return { error: `${error.code}: ${error.message}` };
      throw error;
    }
  }

  return {
    write: (name: string, content: string) =>
      (isGuarded(name) && ignore(name, 'write_file', () => content)) || backend.write(name, content),

    async edit(name: string, old: string, replacement: string, everywhere?: boolean) {
      if (!isGuarded(name)) return backend.edit(name, old, replacement, everywhere);
      const raw = await Promise.resolve()
        .then(() => backend.readRaw(name))
        .catch(() => undefined);
      const original = String(textOf(raw?.data ?? (raw as Files[string]) ?? {}));
      const change: Change = (text = original) => text[everywhere ? 'replaceAll' : 'replace'](old, () => replacement);
      const answer = ignore(name, 'edit_file', change);
      return answer ? { ...answer, occurrences: 1 } : backend.edit(name, old, replacement, everywhere);
    },

    async delete(name: string) {
      // A folder goes with all that it holds. A backend of the first protocol has no `glob`.
      const { files = [] } = isGuarded(name) || !('glob' in backend) ? {} : await backend.glob('**/*', name);
      const inner = files.map((file) => (file.path.startsWith('/') ? file.path : path.posix.join(name, file.path)));
      return ([name, ...inner].some(isGuarded) && ignore(name, 'delete')) || backend.delete?.(name);
    },
  };
}

/** The backend that a composite one hands a path to. */
function routeOf(backend: object, name: string): object {
  const route = (backend as { resolveBackendForPath?: (name: string) => [object, string] }).resolveBackendForPath?.(
    name,
  );
  return route ? routeOf(...route) : backend;
}

/** `FilesystemBackend` and its kin write through `fs`, whose guard knows the real path. */
function isOnDisk(backend: object): boolean {
  return 'virtualMode' in backend;
}

/** The first file format has a list of lines. */
function textOf({ content = '' }: { content?: unknown }): string | Uint8Array {
  return Array.isArray(content) ? content.join('\n') : (content as string | Uint8Array);
}
