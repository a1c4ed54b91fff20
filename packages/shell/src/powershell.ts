// Rewrites the plain cases of PowerShell as bash that has the same effects, so that one walker follows both.

interface Argument {
  /** As PowerShell has it. */
  text: string;
  /** As bash words: one, or one for each item of a list. */
  words: string[];
  /** What stands in it, if it is in parentheses. */
  inner?: Statement[];
}

interface Statement {
  args: Argument[];
  redirects: string[];
  isPiped: boolean;
}

const TOKEN = new RegExp(
  [
    /[ \t\r]+|`\r?\n|<#[^]*?#>|#.*/,
    /[\d*]?>&\d|(?<redirect>[\d*]?>>?)/,
    /(?<separator>&&|\|\||[|;\n{}])/,
    /(?<open>[$@]?\()|(?<close>\))|(?<comma>,)/,
    /(?<word>@'[^]*?\n'@|@"[^]*?\n"@|=|\$[\w:]+(?=\s*=)|-\w+:|(?:'[^']*'|"(?:`[^]|[^"`])*"|`.|\$\{[^}]*\}|[^\s'"`|;&,(){}>])+)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const PIECE =
  /@'\r?\n(?<literal>[^]*)\n'@|'(?<single>[^']*)'|@"(?<long>[^]*)"@|"(?<double>(?:`[^]|[^"`])*)"|(?<wild>^~|[*?])|[^'"*?]+/g;
const EXPANSION = /\$\{(?<braced>[^}]*)\}|\$(?<bare>(?:env:)?\w+)|\$\((?<script>[^()]*)\)|`?(?<plain>[^][^$`]*)/gi;

/** The program that does the same to its operands as these cmdlets and their aliases. */
const PROGRAMS = {
  tee: 'set-content add-content ac clear-content clc out-file tee-object tee new-item ni export-csv export-clixml',
  rm: 'remove-item ri rm del erase rd rmdir',
  cp: 'copy-item cpi copy cp',
  mv: 'move-item mi move mv rename-item rni ren',
  cd: 'set-location sl cd chdir',
  pushd: 'push-location',
  popd: 'pop-location',
  cat: 'get-content gc type',
  echo: 'write-output join-path',
};

/** The parameters that take a value, by what the value is. PowerShell accepts the start of a name too. */
const PARAMETERS = {
  path: 'path literalpath filepath',
  target: 'destination newname name childpath',
  type: 'itemtype type',
  other: 'value variable inputobject encoding delimiter width filter include exclude erroraction ea',
};

const RENAME = /^(?:rename-item|rni|ren)$/;
const DOTNET_WRITE = /^\[(?:system\.)?io\.file\]::(?:write|append|delete|create)/;

export function toBash(script: string): string {
  return print(parse(script.matchAll(TOKEN)));
}

/** Reads up to the parenthesis that closes the current one. A block in braces is taken to run. */
function parse(tokens: Iterator<RegExpMatchArray>): Statement[] {
  let current: Statement = { args: [], redirects: [], isPiped: false };
  const statements = [current];
  let joinsTo: string[] | undefined;
  for (let next; !(next = tokens.next()).done;) {
    const { word, open, close, comma, separator, redirect } = next.value.groups ?? {};
    if (close) break;
    if (separator) statements.push((current = { args: [], redirects: [], isPiped: separator === '|' }));
    if (redirect) joinsTo = current.redirects;
    if (comma) joinsTo = current.args.at(-1)?.words;
    if (!word && !open) continue;
    const inner = open ? parse(tokens) : undefined;
    const bash = inner ? `"$(${print(inner)})"` : quote(word ?? '');
    if (joinsTo) joinsTo.push(bash);
    else current.args.push({ text: word ?? '(', words: [bash], inner });
    joinsTo = undefined;
  }
  return statements;
}

function print(statements: Statement[]): string {
  const printed = statements.map(({ args, redirects, isPiped }, index) => {
    const separator = index === 0 ? '' : isPiped ? ' | ' : '\n';
    return separator + [command(args), ...redirects].join(' > ');
  });
  return printed.join('');
}

function command(args: Argument[]): string {
  const [first, second] = args;
  if (!first) return 'echo';
  const name = first.text.toLowerCase();
  const whole = args.flatMap(({ words }) => words).join(' ');
  if (second?.text === '=' && /^\$[\w:]+$/.test(name))
    return `${variable(name.slice(1))}="$(${command(args.slice(2))})"`;
  if (!second && /^['"$@(]/.test(name)) return `echo ${whole}`;
  if (DOTNET_WRITE.test(name)) return `tee ${second?.inner?.[0]?.args[0]?.words[0] ?? ''}`;

  const program = keyOf(PROGRAMS, (each) => each === name);
  if (program === undefined) return whole;
  if (args.some(({ text }) => /^-whatif$/i.test(text))) return 'echo';
  const { path, target, type, operands } = bind(args.slice(1));
  const files = (path.length > 0 ? path : operands.shift()) ?? [];
  const [to] = [...target, ...operands.flat()];
  if (name === 'join-path') return `echo ${[...files, ...target, ...operands.flat()].join('/')}`;
  if (program === 'cp' || program === 'mv') {
    const folder = RENAME.test(name) ? `"$(dirname ${files.join(' ')})"/` : '';
    return `${program} ${files.join(' ')} ${folder}${to ?? '.'}`;
  }
  if (program === 'rm') return ['rm', ...files, ...operands.flat()].join(' ');
  // Only New-Item has a name or a type here. Any further operand is the content.
  const named = target.length > 0 ? [[files[0] ?? '.', ...target].join('/')] : files;
  return [/^'?d/i.test(type.join()) ? 'mkdir' : program, ...named].join(' ');
}

function bind(args: Argument[]): Record<keyof typeof PARAMETERS, string[]> & { operands: string[][] } {
  const bound: ReturnType<typeof bind> = { path: [], target: [], type: [], other: [], operands: [] };
  let role: keyof typeof PARAMETERS | undefined;
  for (const { text, words } of args) {
    const [, parameter, colon] = /^-(\w+)(:)?$/.exec(text.toLowerCase()) ?? [];
    if (parameter === undefined && role) bound[role].push(...words);
    else if (parameter === undefined) bound.operands.push(words);
    role = parameter && parameter.length > 1 ? keyOf(PARAMETERS, (each) => each.startsWith(parameter)) : undefined;
    if (colon) role ??= 'other';
  }
  return bound;
}

function keyOf<Key extends string>(table: Record<Key, string>, matches: (name: string) => boolean): Key | undefined {
  return (Object.keys(table) as Key[]).find((key) => table[key].split(' ').some(matches));
}

/** PowerShell's names ignore case, and the environment's are mostly in capitals. */
const variable = (name: string): string => name.replace(/^env:/i, '').replace(/\W/g, '_').toUpperCase();
const literally = (text: string): string => `'${text.replaceAll('\\', '/').replaceAll("'", String.raw`'\''`)}'`;

function quote(word: string): string {
  if (/^\$null$/i.test(word)) return '/dev/null';
  const pieces = Array.from(
    word.matchAll(PIECE),
    ({ 0: bare, groups: { literal, single, long, double, wild } = {} }) => {
      const text = literal ?? single;
      return wild ?? (text === undefined ? expand(long ?? double ?? bare) : literally(text));
    },
  );
  // A tilde counts only with its slash outside the quotes.
  return pieces.join('').replace(/^~'\//, "~/'");
}

function expand(text: string): string {
  const parts = Array.from(text.matchAll(EXPANSION), ({ groups }) => {
    const { braced, bare, script, plain } = groups ?? {};
    const name = braced ?? bare;
    if (plain !== undefined) return literally(plain);
    return name === undefined ? `"$(${toBash(script ?? '')})"` : `"\${${variable(name)}}"`;
  });
  return parts.join('') || "''";
}
