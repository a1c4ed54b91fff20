export interface RetrofitOptions {
  /** By default the working directory. */
  cwd?: string;
  /** The files and folders that may change; by default `cwd`. Each one's whole project is analysed. */
  paths?: string[];
  /** A config file to use in place of the nearest one. */
  config?: string;
  /** Work out the changes and write nothing. */
  dryRun?: boolean;
  /** Write even where git has uncommitted changes. */
  force?: boolean;
  /** Let a child process keep only the credentials that its site names. */
  stripCredentials?: boolean;
  /** Drop an edit that adds a type error. It is on by default. */
  checkTypes?: boolean;
  /** Called for each file as it is read, and again as it is edited. */
  onProgress?: (done: number, total: number) => void;
}

export interface FileChange {
  file: string;
  /** How many sites were edited. It is 0 in a file where only a type gained the key. */
  sites: number;
  before: string;
  after: string;
  /** A unified diff, with paths relative to `cwd`. It is worked out when it is read. */
  readonly diff: string;
  /** What `git apply` takes: the diff, or a binary patch for a file in UTF-16. */
  readonly patch: string;
}

/** Files are absolute. A line is counted in the file as the run leaves it. */
export interface Remark {
  file: string;
  line: number;
  message: string;
}

export interface RetrofitResult {
  changes: FileChange[];
  /** Sites that need an edit and did not get one. */
  left: Remark[];
  /** The sites whose children the runtime holds to their level. */
  bound: Remark[];
  /** Those whose spawns it counts and refuses, and whose children run out of its reach, as in Cowork. */
  counted: Remark[];
  /** The other sites, each with the reason. */
  unbound: Remark[];
  /** Spawns that cannot be seen into, and so may or may not carry the depth. */
  unresolved: Remark[];
  /** Other places that the analysis cannot follow, such as a computed command, which may hide a spawn. */
  unfollowed: Remark[];
  /** The findings that no edit can settle, such as nested spawns and memory writes. */
  decisions: (Remark & { rule: string })[];
  /** Files that could not be analysed or written. They are untouched. */
  errors: Remark[];
  /** The packages that the new imports need and that are not installed. */
  missingPackages: string[];
  /** The module to give `node --require`. */
  preload: string;
}
