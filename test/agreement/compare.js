// What it means for the two layers to agree on one program.
import path from 'node:path';

const RULE_OF = {
  DEPTH_LIMIT: 'no-nested-spawn',
  FAN_OUT_LIMIT: 'bounded-fan-out',
  MEMORY_WRITE: 'no-canonical-memory-write',
  CONTEXT_LEAK: 'no-context-leak',
};

export const isReported = (violation, { findings }) => findings.some(({ rule }) => rule === RULE_OF[violation]);

/** Whether the deed itself, or the entry point's call towards it, is unresolved. Any other place is no excuse. */
export const isUnresolved = ({ files, sites }, { unresolved }) =>
  unresolved.some(({ file, start, end }) =>
    sites.some((site) => {
      const from = files[site.file].lastIndexOf(site.text, start);
      return file.endsWith(path.normalize(site.file)) && from >= 0 && end <= from + site.text.length;
    }),
  );

/** assertCanSpawn() publishes a refusal too, but that is a guard at work: no spawn was tried. */
export const violationsOf = ({ isRefusedByGuard }, { violations }) => [
  ...new Set(violations.slice(isRefusedByGuard ? 1 : 0)),
];

/** The disagreement in a few words, or undefined. */
export function disagreementOf(program, { analysis, run }) {
  if (analysis.errors.length > 0) return 'the program does not parse';
  if (run.crash !== undefined) return 'the program crashed';
  // The recipe's own prediction keeps a silent runtime, or a program that does nothing, from passing.
  const [seen, predicted] = [violationsOf(program, run).join(' and ') || 'nothing', program.violation ?? 'nothing'];
  if (seen !== predicted) return `the runtime reported ${seen}, not ${predicted}`;
  const isExcused = isUnresolved(program, analysis) || program.isKnownLimit;
  if (program.violation && !isReported(program.violation, analysis) && !isExcused)
    return `missed ${RULE_OF[program.violation]}`;
  if (program.isCompliant && analysis.findings.length > 0) return `false ${analysis.findings[0].rule}`;
  return undefined;
}
