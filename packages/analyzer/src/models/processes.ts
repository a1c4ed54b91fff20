// How each library starts a process.
import type { ProcessLibrary } from '../report.js';
import { PYTHON_LAUNCHERS } from './python.js';
import { SHELL_COMMAND } from './shell.js';

export interface Launcher {
  library: ProcessLibrary;
  /**
   * file: (command, args?, options?); shell: (commandLine, options?); script: (nodeScript, args?, options?);
   * words: (words, options?) or ({ cmd, ...options }); options: (command, { args, ...options }).
   * Any of them may also be a template tag.
   */
  form: 'file' | 'shell' | 'script' | 'words' | 'options';
  /** For "words", their key in the options, if it is not `cmd`. */
  wordsKey?: string;
  /** Whether a given `env` is added to the parent's environment, unless an option says otherwise. */
  extendsEnv?: { unless: string; is: boolean };
}

const node = (form: Launcher['form']): Launcher => ({ library: 'child_process', form });
const execa = (form: Launcher['form']): Launcher => ({
  library: 'execa',
  form,
  extendsEnv: { unless: 'extendEnv', is: false },
});
const deno: Launcher = { library: 'deno', form: 'options', extendsEnv: { unless: 'clearEnv', is: true } };
const bun: Launcher = { library: 'bun', form: 'words' };
const zx: Launcher = { library: 'zx', form: 'shell' };

/** By module, then by export. The empty name is the module itself, and the empty module holds the globals. */
export const LAUNCHERS: Partial<Record<string, Partial<Record<string, Launcher>>>> = {
  child_process: {
    spawn: node('file'),
    spawnSync: node('file'),
    execFile: node('file'),
    execFileSync: node('file'),
    exec: node('shell'),
    execSync: node('shell'),
    fork: node('script'),
  },
  'cross-spawn': { '': node('file'), spawn: node('file'), sync: node('file') },
  execa: {
    '': execa('file'),
    execa: execa('file'),
    execaSync: execa('file'),
    sync: execa('file'),
    execaCommand: execa('shell'),
    execaCommandSync: execa('shell'),
    command: execa('shell'),
    commandSync: execa('shell'),
    execaNode: execa('script'),
    node: execa('script'),
    $: execa('file'),
    '$.sync': execa('file'),
  },
  zx: { $: zx, '$.sync': zx },
  bun: { spawn: bun, spawnSync: bun, $: { library: 'bun', form: 'shell' } },
  '': { 'Deno.Command': deno, $: zx },
  ...PYTHON_LAUNCHERS,
  [SHELL_COMMAND]: { run: { library: 'shell', form: 'words' } },
};

export const JS_RUNNER = /^(?:node|nodejs|tsx|ts-node|bun|deno)$/;
