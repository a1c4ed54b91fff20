import type { Unresolved } from '@subagent-doctrine/analyzer';
import { groupBy } from '@subagent-doctrine/policy';

/** What differs between entries of one cause: a quoted name, or the code that a sentence starts with. */
const PARTICULARS = /(?<=")[^"]*(?=")|^(?!The ).+(?= cannot be seen into)/;

/** The unresolved entries by cause, the commonest first. */
export function byCause(unresolved: Unresolved[]): [cause: string, entries: Unresolved[]][] {
  return [...groupBy(unresolved, ({ reason }) => reason.replace(PARTICULARS, '…'))].sort(
    ([, a], [, b]) => b.length - a.length,
  );
}

/** The part of an entry's reason that its cause leaves out. */
export function particularsOf({ reason }: Unresolved): string {
  return PARTICULARS.exec(reason)?.[0] ?? '';
}
