let bypassed = false;

/** True while the runtime does its own work, and while Node carries out a call that was already judged. */
export function isBypassed(): boolean {
  return bypassed;
}

export function unguarded<T>(work: () => T): T {
  return withBypass(true, work);
}

/** For a user's code that the runtime calls in the middle of its own work. */
export function guarded<T>(work: () => T): T {
  return withBypass(false, work);
}

function withBypass<T>(value: boolean, work: () => T): T {
  const before = bypassed;
  bypassed = value;
  try {
    return work();
  } finally {
    bypassed = before;
  }
}
