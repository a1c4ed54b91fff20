const SUSPECT_DEPTH = 600;
const SUSPECT_RUN = 2000;

/**
 * Whether the native parser might overflow its stack, which ends the process. This only counts characters,
 * strings included, so a yes calls for a trial and not for a refusal.
 */
export function mayOverflowParser(text: string): boolean {
  let depth = 0;
  let run = 0;
  let elses = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === 40 || code === 91 || code === 123) {
      if (++depth > SUSPECT_DEPTH || ++run > SUSPECT_RUN) return true;
    } else if (code === 41 || code === 93 || code === 125) {
      if (depth > 0) depth--;
    } else if (code === 44 || code === 59) {
      run = 0;
    } else if (code > 32 && code < 64 && (code < 48 || code > 57) && ++run > SUSPECT_RUN) {
      return true;
    }
  }
  for (let index = text.indexOf('else'); index !== -1; index = text.indexOf('else', index + 4)) elses++;
  return elses > SUSPECT_RUN;
}
