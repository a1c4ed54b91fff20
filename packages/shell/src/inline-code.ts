import { UNKNOWN } from './state.js';

/** One argument of a call: no comma or parenthesis outside its quotes and nested calls. */
const ARGUMENT = String.raw`(?:'[^'\n]*'|"[^"\n]*"|\([^()]*(?:\([^()]*\)[^()]*)*\)|[^,()'"\n])+`;
const FILE = `(${ARGUMENT})`;
const RECEIVER = String.raw`(Path\(${ARGUMENT}\)|\((?:[^()\n]|\([^()\n]*\))*\)|\b\w+)`;
const WRITING_MODE = String.raw`(?:mode\s*=\s*)?['"](?:[bt]?[wax][bt+]*|r[bt]?\+b?|\+?>>?)['"]`;

/** The usual ways to change a file from Python, Node, Ruby, Perl and awk. Each group captures a path. */
const WRITES = [
  String.raw`\b(?:f?open|openSync)\(${FILE},(?:\s*\w+=${ARGUMENT},)?\s*${WRITING_MODE}`,
  String.raw`\b(?:(?:write|append)(?:Text)?File|createWriteStream|unlink|truncate|rm|rmdir|rmtree|chmod)(?:Sync)?\(${FILE}`,
  String.raw`\b(?:(?:File|IO|Bun)\.write|File\.delete|os\.remove|file_put_contents)\(${FILE}`,
  String.raw`\b(?:rename(?:Sync)?|os\.replace|shutil\.move)\(${FILE},${FILE}`,
  String.raw`\b(?:copy(?:2|file|File|tree)?|cp)(?:Sync)?\(${ARGUMENT},${FILE}`,
  String.raw`${RECEIVER}\.(?:write_text\(|write_bytes\(|touch\(|unlink\((?:missing_ok=\w+)?\)|rmdir\(\)|open\(${WRITING_MODE})`,
  String.raw`(Path\(${ARGUMENT}\))\.(?:rename|replace)\(${FILE}\)`,
  String.raw`\b(?:os\.open|openSync)\(${FILE},[^,)]*\bO_(?:WRONLY|RDWR|CREAT|TRUNC|APPEND)`,
  String.raw`\bopen\b[^,;\n]*,\s*['"]>>?['"]\s*,\s*('[^']*'|"[^"]*")`,
  String.raw`\bopen\b[^,;\n]*,\s*('>[^']+'|">[^"]+")`,
  String.raw`\bprintf?\b[^;{}\n]*?>>?\s*("[^"]*")`,
];

/**
 * The files that a one-liner plainly writes. No parser serves five languages, so this reads only literal paths,
 * joined or held in a variable, and the rest goes unseen.
 */
export function filesWrittenBy(code: string): string[] {
  return WRITES.flatMap((source) => [...code.matchAll(new RegExp(source, 'g'))])
    .flatMap((match) => match.slice(1))
    .flatMap((expression) => pathOf(expression.trim(), code) ?? []);
}

/** The literal shell lines that a one-liner runs. */
export function scriptsRunBy(code: string): string[] {
  const calls = code.matchAll(/\b(?:system|popen|execSync|subprocess\.\w+)\(\s*(['"`])((?:\\.|(?!\1)[^\\\n])*)\1/g);
  return Array.from(calls, ([, , script = '']) => script.replace(/\\(['"`])/g, '$1'));
}

function pathOf(expression: string, code: string): string | undefined {
  const isVariable = /^\w+$/.test(expression);
  const source = isVariable ? new RegExp(String.raw`\b${expression}\s*=\s*([^;\n]+)`).exec(code)?.[1] : expression;
  const literals = [...(source ?? '').matchAll(/(['"`])>{0,2}\s*(.*?)\1/g)];
  if (!literals[0]) return undefined;
  const joined = literals.map((literal) => literal[2]).join('/');
  const startsElsewhere = /[,/+]/.test(source?.slice(0, literals[0].index) ?? '');
  return (startsElsewhere ? `${UNKNOWN}/${joined}` : joined).replace(/\$?\{[^}]*\}/g, UNKNOWN);
}
