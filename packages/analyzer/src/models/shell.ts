// The modules under which a shell script's commands and redirects appear in the IR.

/** Its `run` is called with the words and the options of a process. */
export const SHELL_COMMAND = 'shell:commands';

/** Its `redirect` writes to a path. */
export const SHELL_FILES = 'shell:files';
