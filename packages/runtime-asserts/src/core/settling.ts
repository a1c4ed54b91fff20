// Learns how a call ends, and hands back the very value or promise that it returned.
const awaited = new WeakSet<object>();
let observing = 0;
let stopHook: (() => void) | undefined;

/** Only a plain promise is waited for. Any other thenable would start its work on being asked. */
export function observe<T>(call: () => T, succeeded: (value: unknown) => void, failed: (error: unknown) => void): T {
  const release = noteAwaits();
  let value: T;
  try {
    value = call();
  } catch (error) {
    release();
    failed(error);
    throw error;
  }
  if (!isPlainPromise(value)) {
    release();
    succeeded(value);
    return value;
  }

  const promise = value;
  const wasAwaited = awaited.has(promise);
  promise.then(
    (result) => {
      release();
      succeeded(result);
    },
    (error: unknown) => {
      failed(error);
      setImmediate(() => {
        // This handler must not be what hides a rejection that the program never handles.
        // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- it is the program's own
        if (stopHook && !awaited.has(promise)) void Promise.reject(error);
        release();
      });
    },
  );
  if (!wasAwaited) awaited.delete(promise);
  return value;
}

export function isPlainPromise(value: unknown): value is Promise<unknown> {
  return value instanceof Promise && value.constructor === Promise && !Object.hasOwn(value, 'then');
}

/** Records which promises get a handler, until the returned function is called. Bun and Deno cannot tell. */
function noteAwaits(): () => void {
  if (observing++ === 0 && !process.versions.bun && !process.versions.deno) {
    const note = (_: unknown, parent?: object) => parent && awaited.add(parent);
    stopHook = process.getBuiltinModule('node:v8').promiseHooks.onInit(note) as () => void;
  }
  return () => {
    if (--observing === 0) stopHook?.();
  };
}
