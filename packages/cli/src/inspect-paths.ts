import { displayPath, inspect, realPath, type FileError, type Inspection } from '@subagent-doctrine/analyzer';
import { CONFIG_FILE } from '@subagent-doctrine/policy';
import { note, oneLine } from './terminal/output.js';
import { withProgress } from './terminal/progress.js';
import { count } from './words.js';

export interface Report extends Inspection {
  cwd: string;
}

interface Options {
  config?: string;
  'allow-no-files'?: boolean;
}

/** The analysis behind `check` and `map`. Throws when the paths hold nothing to analyse. */
export function inspectPaths(paths: string[], options: Options): Report {
  const cwd = realPath(process.cwd());
  const inspection = withProgress((onProgress) => inspect({ cwd, paths, config: options.config, onProgress }));

  const skipped = inspection.skipped.map(({ file, reason }) => {
    return `${file === cwd ? 'this folder' : oneLine(displayPath(cwd, file))} ${reason}`;
  });
  if (inspection.files.length + inspection.errors.length === 0 && !options['allow-no-files']) {
    throw new Error(`No files to check: ${skipped.join('; ')}.`);
  }
  for (const reason of skipped) note('note', `Skipped: ${reason}.`);
  return { ...inspection, cwd };
}

/** Says on stderr what the analysis could not see, so that silence is never taken for a clean result. */
export function noteBlindSpots({ cwd, errors, warnings, errorsElsewhere, workspaces, files }: Report): void {
  noteErrors('error', errors, cwd);
  noteErrors('warning', warnings, cwd);

  const [first] = errorsElsewhere;
  if (first) {
    const example = describeError(first, cwd);
    const amount = count(errorsElsewhere.length, 'file');
    note('warning', `${amount} outside the given paths could not be analysed, which may hide a finding.\n${example}`);
  }

  const sawNoSpawn = workspaces.every(({ project }) => project.analyze().spawns.length === 0);
  if (sawNoSpawn && files.length > 0 && errors.length === 0) {
    note(
      'warning',
      `No spawn was recognised. If this project starts subagents, name the function or command that does it\n` +
        `under "spawners" in ${CONFIG_FILE}. "subagent-doctrine init" proposes candidates.`,
    );
  }
}

export function noteErrors(kind: 'error' | 'warning', errors: FileError[], cwd: string): void {
  for (const error of errors) note(kind, describeError(error, cwd));
}

function describeError({ file, line, message }: FileError, cwd: string): string {
  return oneLine(`${displayPath(cwd, file)}:${line}: ${message}`);
}
