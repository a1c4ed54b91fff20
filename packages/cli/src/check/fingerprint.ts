import { createHash } from 'node:crypto';
import type { Finding } from '@subagent-doctrine/analyzer';

/**
 * Identifies the code that a finding points at, wherever it moves. What a formatter changes is left out:
 * spacing, quotes, commas, semicolons and parentheses. It is a hash because the code may hold a secret.
 */
export function fingerprint({ start, end }: Finding, text = ''): string {
  const code = text.slice(start, end).replace(/[\s'"`,;()]/g, '');
  return createHash('sha256').update(code).digest('hex').slice(0, 16);
}
