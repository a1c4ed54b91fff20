// Reads enough of a shell script to see which programs it starts. The runtime carries no parser.
const SUBSTITUTION = /\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|`[^`]*`/.source;
const VARIABLE = /\$(?:\w+|\{\w+(?::?-[^{}]*)?\}|[@*])/.source;
const PIECE = String.raw`${SUBSTITUTION}|"(?:${SUBSTITUTION}|\\[^]|[^"\\])*"?|'[^']*'|\\[^]|${VARIABLE}|[^\s'\\;&|()<>]`;
const TOKEN = String.raw`#.*|\d*[<>][<>&|]*|(?:${PIECE})+|[;&|()\n]`;
const EXPANSION = String.raw`\\["$\x60]|${SUBSTITUTION}|${VARIABLE}`;
const HERE_DOCUMENT = /^(.*(?<!<)<<-?[ \t]*["'\\]?(\w+)\b.*)\n[^]*?^\t*\2$/gm;
const NAMES_SHELL = /(?<![\w.-])(?:ba|z|da)?sh\b/;
const BREAK = /^[#;&|()\n]/;
const REDIRECT = /^\d*[<>]/;
const BARE_VARIABLE = new RegExp(`^${VARIABLE}$`);
const PREAMBLE = /^(?:if|then|elif|else|while|until|do|export|[{!])$/;

/** The script's simple commands, those in `$(...)` included, with quotes removed and variables expanded. */
export function commandsIn(script: string, parameters: string[], env: NodeJS.ProcessEnv): string[][] {
  const variables = { ...env };
  const commands: string[][] = [];

  function expand(text: string): string {
    if (text.startsWith('\\')) return text.slice(1);
    const [, name, fallback = text] = /^\$\{?(\w+|[@*])(?::?-(.*)\})?/s.exec(text) ?? [];
    if (name === '@' || name === '*') return parameters.slice(1).join(' ');
    if (name !== undefined) return parameters[Number(name)] ?? variables[name] ?? fallback;
    commands.push(...commandsIn(text.replace(/^(?:\$\(|`)|[)`]$/g, ''), parameters, variables));
    return '$()';
  }

  function unquote(piece: string): string {
    if (piece.startsWith("'")) return piece.slice(1, -1);
    if (piece.startsWith('"')) return piece.replace(/^"|"$/g, '').replace(new RegExp(EXPANSION, 'g'), expand);
    const isWindowsPath = process.platform === 'win32' && piece.startsWith('\\');
    return piece.length === 1 || isWindowsPath ? piece : expand(piece);
  }

  let words: string[] = [];
  let previous = '';
  for (const token of [...(withoutData(script).match(new RegExp(TOKEN, 'g')) ?? []), ';']) {
    if (BREAK.test(token)) {
      commands.push(words);
      words = [];
    } else if (!REDIRECT.test(token)) {
      const word = token.replace(new RegExp(PIECE, 'g'), unquote);
      const assigned = words.length === 0 ? /^(\w+)=/.exec(token)?.[1] : undefined;
      const isArgument = !REDIRECT.test(previous) && (words.length > 0 || !PREAMBLE.test(word));
      if (assigned !== undefined) variables[assigned] = word.slice(assigned.length + 1);
      else if (token === '"$@"') words.push(...parameters.slice(1));
      else if (isArgument) words.push(...(BARE_VARIABLE.test(token) ? (word.match(/\S+/g) ?? []) : [word]));
    }
    previous = token;
  }
  return commands;
}

/** A here-document is data, unless a shell reads it. */
function withoutData(script: string): string {
  const joined = script.replaceAll('\\\n', '');
  if (!joined.includes('<<')) return joined;
  return joined.replace(HERE_DOCUMENT, (whole, line: string) => (NAMES_SHELL.test(line) ? whole : line));
}
