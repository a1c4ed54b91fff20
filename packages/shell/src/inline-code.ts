// What a few lines of Python, JavaScript, Ruby, Perl, PHP or awk plainly write and run.
import { Snippet, type Call, type Syntax } from './snippet.js';
import { UNKNOWN } from './state.js';

const WRITING_MODE = /^(?:[bt]?[wax][bt+]*|r[bt]?\+b?|\+?>>?)$/;
const WRITING_FLAG = /\bO_(?:WRONLY|RDWR|CREAT|TRUNC|APPEND)/;
const RUNS_SHELL = /(?:^|\.)(?:system|popen|execSync|subprocess\.\w+)$/;

/** The expressions that name the files which a call changes. */
type Targets = (call: Call, snippet: Snippet) => string[];

const positional = ({ args }: Call): string[] => args.filter((arg) => !/^\w+\s*=/.test(arg));
const first: Targets = ({ args }) => args.slice(0, 1);

/** The usual ways to change a file. Those on a receiver are the methods of Python's Path. */
const WRITERS: [callee: RegExp, targets: Targets][] = [
  [/\b(?:f?open|openSync)$/, opened],
  [/\b(?:(?:write|append)(?:Text)?File|createWriteStream|unlink|truncate|rm|rmdir|rmtree|chmod)(?:Sync)?$/, first],
  [/\b(?:(?:File|IO|Bun)\.write|File\.delete|os\.remove|file_put_contents)$/, first],
  [/\b(?:rename(?:Sync)?|os\.replace|shutil\.move)$/, ({ args }) => args.slice(0, 2)],
  [/\b(?:copy(?:2|file|File|tree)?|cp)(?:Sync)?$/, ({ args }) => args.slice(1, 2)],
  [/\.(?:write_text|write_bytes|touch)$/, ({ receiver }) => [receiver]],
  [/\.(?:unlink|rmdir)$/, (call) => (positional(call).length === 0 ? [call.receiver] : [])],
  [/\.(?:rename|replace)$/, ({ receiver, args }) => (args.length === 1 ? [receiver, ...args] : [])],
];

/** Writes with no call around them: Perl's `open` and awk's `print >`. */
const PERL_OPEN = /\bopen\b[^,;\n]*,\s*("\d+")(?:\s*,\s*("\d+"|\$\w+))?/g;
const AWK_PRINT = /\bprintf?\b[^;{}\n]*?>>?\s*("\d+")/g;

/** Only paths and lines that are spelled out, joined or held in a variable are seen. */
export function effectsOfCode(code: string, syntax: Syntax): { files: string[]; scripts: string[] } {
  const snippet = new Snippet(code, syntax);
  const written = WRITERS.flatMap(([callee, targets]) =>
    snippet.calls(callee).flatMap((call) => targets(call, snippet).flatMap((file) => snippet.valuesOf(file, call.at))),
  );
  const files = [
    ...written,
    ...(syntax === 'perl' ? openedByPerl(snippet) : []),
    ...(syntax === 'awk' ? printedByAwk(snippet) : []),
  ];
  const scripts = snippet
    .calls(RUNS_SHELL)
    .flatMap(({ args: [line = ''], at }) => (line.startsWith('[') ? [] : snippet.valuesOf(line, at)));
  const isKnown = (text: string): boolean => text !== UNKNOWN;
  return { files: files.filter(isKnown), scripts: scripts.filter(isKnown) };
}

/** `open(file, mode)` and `file.open(mode)`. */
function opened(call: Call, snippet: Snippet): string[] {
  const { receiver, args, at } = call;
  const isWriting = (mode = ''): boolean =>
    WRITING_FLAG.test(mode) || snippet.valuesOf(mode, at).some((text) => WRITING_MODE.test(text));
  const named = (name: string): string | undefined => args.find((arg) => new RegExp(`^${name}\\s*=`).test(arg));
  const [file = named('file'), mode = named('mode')] = positional(call);
  if (file !== undefined && isWriting(mode)) return [file];
  return mode === named('mode') && isWriting(mode ?? file) ? [receiver] : [];
}

function printedByAwk(snippet: Snippet): string[] {
  return [...snippet.masked.matchAll(AWK_PRINT)].flatMap(({ 1: file = '', index }) => snippet.valuesOf(file, index));
}

function openedByPerl(snippet: Snippet): string[] {
  return [...snippet.masked.matchAll(PERL_OPEN)].flatMap(({ 1: mode = '', 2: file, index }) => {
    const [, arrow, joined = ''] = /^(\+?>>?)?\s*(.*)/s.exec(snippet.valuesOf(mode, index).join()) ?? [];
    if (arrow === undefined) return [];
    return file === undefined ? [joined] : snippet.valuesOf(file, index);
  });
}
