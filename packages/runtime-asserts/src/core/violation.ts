import type { ViolationCode } from './types.js';

export class DoctrineViolation extends Error {
  override name = 'DoctrineViolation';

  constructor(
    readonly code: ViolationCode,
    message: string,
  ) {
    super(message);
  }
}

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** Whatever was thrown, as the `error` of a result. */
export function describeError(error: unknown): { message: string; code?: string } {
  const given = (error as { message?: unknown } | null | undefined)?.message ?? error;
  const message = typeof given === 'string' ? given : inspect(given);
  const code = errorCode(error);
  return code === undefined ? { message } : { message, code };
}

function inspect(value: unknown): string {
  return process.getBuiltinModule('node:util').inspect(value);
}
