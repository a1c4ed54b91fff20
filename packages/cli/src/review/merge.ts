import { diff3Merge } from 'node-diff3';

/** Today's text with the subagent's change from `base` to `kept`. Undefined for a conflict. */
export function merge(today: string, base: string, kept: string): string | undefined {
  if (today === base) return kept;
  // A merge by lines would take two additions at the end for a conflict.
  if (kept.startsWith(base)) return append(today, base, kept.slice(base.length));
  if (today.startsWith(base) && base.endsWith('\n')) return append(kept, base, today.slice(base.length));
  const regions = diff3Merge(linesOf(today), linesOf(base), linesOf(kept));
  return regions.some(({ conflict }) => conflict) ? undefined : regions.flatMap(({ ok = [] }) => ok).join('');
}

/** What began a line of its own after `base` does so after `text` too. */
function append(text: string, base: string, added: string): string {
  const needsBreak = endsLine(base) && !endsLine(text) && added !== '';
  return text + (needsBreak ? (/\r?\n/.exec(text)?.[0] ?? '\n') : '') + added;
}

function endsLine(text: string): boolean {
  return text === '' || text.endsWith('\n');
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}
