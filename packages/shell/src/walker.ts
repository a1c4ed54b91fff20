// Follows a script without running it.
import path from 'node:path';
import { programName } from '@subagent-doctrine/policy';
import { forEachChild, parse } from 'unbash';
import type { Assignment, Command as CommandNode, For, ParsedScript, Redirection, SyntaxNode, While } from 'unbash';
import { readArguments } from './arguments.js';
import { runBuiltin } from './builtins.js';
import { evaluateFind } from './find.js';
import { launchOf } from './launchers.js';
import { outputOf } from './output.js';
import { toBash } from './powershell.js';
import { exportVariable, forkState, homeOf, locate, UNKNOWN } from './state.js';
import type { Command, Effects, Gap, Options, Output, ShellState, Span, Write } from './state.js';
import { expandList, expandQuoted, expandText, expandWord, type Expansion } from './words.js';
import { writesOf } from './writers.js';

const SHELL = /^(?:ba|z|da|k|a)?sh$/;
const DEEPEST_NESTING = 12;
const MOST_ROUNDS = 1000;
const MOST_COMMANDS = 20_000;

export function walk(command: string | readonly string[], options: Options): Effects {
  const { cwd = '.', disk, variables, args = [] } = options;
  const positionals = [UNKNOWN, ...args];
  const state = { cwd, disk, variables: { ...variables }, exported: [], inheritsEnv: true, positionals };
  const walker = new Walker(options);
  if (typeof command !== 'string') walker.run([...command], state, undefined);
  else if (options.isPowerShell) walker.source(toBash(command), state, undefined);
  else walker.source(command, state, undefined, true);
  return walker.effects;
}

/** What `cmd /c` or `pwsh -Command` runs, as bash. */
function windowsScript(program: string, args: string[]): string | undefined {
  if (!/^(?:cmd|powershell|pwsh)$/i.test(program)) return undefined;
  const flag = args.findIndex((word) => /^(?:\/c|-c|-command)$/i.test(word));
  if (flag === -1) return undefined;
  const script = args.slice(flag + 1).join(' ');
  return /^cmd$/i.test(program) ? script.replaceAll('\\', '/') : toBash(script);
}

/** Whether a `cd` in it may never happen. One that stands first, or after a plain command and `&&`, is taken to. */
function isConditional(node: SyntaxNode): boolean {
  if (node.type !== 'AndOr') return node.type === 'If' || node.type === 'Case';
  const [first] = node.commands;
  const name = first?.type === 'Command' ? first.name?.value : '[';
  return name !== 'cd' && (name === '[' || name === 'test' || node.operators[0] === '||');
}

class Walker {
  readonly effects: Effects = { commands: [], writes: [], usesShell: false };
  private readonly functions = new Map<string, { body: SyntaxNode; isOwnText: boolean }>();
  private readonly madeFolders = new Set<string>();
  /** What the script itself has put in files, which it may go on to run. */
  private readonly madeFiles = new Map<string, string>();
  private nesting = 0;
  private steps = 0;
  /** Whether anything uses the current command's output. Foreseeing it can mean reading many files. */
  private isRead = false;
  /** Whether the offsets of the current nodes are those of the script that was given. */
  private isOwnText = false;
  private span: Span = { start: 0, end: 0 };

  constructor(private readonly options: Options) {}

  source(text: string, state: ShellState, input: Output, isOwnText = false): Output {
    this.effects.usesShell = true;
    return this.nested(parse(text), state, input, isOwnText);
  }

  private nested(node: SyntaxNode, state: ShellState, input: Output, isOwnText: boolean): Output {
    if (this.nesting >= (this.options.maxNesting ?? DEEPEST_NESTING)) {
      this.giveUp('limit', 'it is nested too deeply');
      return undefined;
    }
    const outer = { nesting: this.nesting++, isOwnText: this.isOwnText, span: this.span };
    this.isOwnText = isOwnText;
    const output = this.visit(node, state, input);
    Object.assign(this, outer);
    return output;
  }

  private giveUp(kind: Gap['kind'], reason: string, offset = this.span.start): void {
    this.effects.gap ??= { kind, reason, offset };
  }

  private enter({ pos, end }: SyntaxNode): void {
    if (this.isOwnText) this.span = { start: pos, end };
  }

  private reading(isRead: boolean, follow: () => Output): Output {
    const before = this.isRead;
    this.isRead ||= isRead;
    const output = follow();
    this.isRead = before;
    return output;
  }

  private visit(node: SyntaxNode, state: ShellState, input: Output): Output {
    switch (node.type) {
      case 'Command':
        return this.command(node, state, input);
      case 'Statement': {
        const { cwd } = state;
        const own = node.background ? { ...forkState(state), isBackground: true } : state;
        const output = this.visit(node.command, own, input);
        // After `cd missing; ...` the rest runs where it was.
        if (state.disk && !state.cwd.includes(UNKNOWN) && !this.isFolder(state.cwd)) state.cwd = cwd;
        if (state.cwd !== cwd && isConditional(node.command)) state.cwd = UNKNOWN;
        return output;
      }
      case 'Pipeline':
        return node.commands.reduce((piped, stage, index, { length }) => {
          return this.reading(index < length - 1, () =>
            this.visit(stage, length > 1 ? forkState(state) : state, index > 0 ? (piped ?? [UNKNOWN]) : piped),
          );
        }, input);
      case 'Subshell':
        return this.visit(node.body, forkState(state), input);
      case 'Redirected':
        this.enter(node.redirects[0] ?? node);
        return this.visit(node.command, state, this.redirect(node.redirects, state, input));
      case 'Function':
        this.functions.set(node.name.value, { body: node.body, isOwnText: this.isOwnText });
        return [];
      case 'For':
      case 'While':
        this.loop(node, state, input);
        return undefined;
      case 'Word':
        expandText(node, this.expansion(state));
        return undefined;
      default:
        return this.children(node, state, input);
    }
  }

  private children(node: SyntaxNode, state: ShellState, input: Output): Output {
    const error = (node as ParsedScript).errors?.[0];
    if (error) this.giveUp('syntax', `it does not parse (${error.message})`, this.isOwnText ? error.pos : undefined);
    const outputs: Output[] = [];
    forEachChild(node, (child) => outputs.push(this.visit(child, state, input)));
    return outputs.flatMap((output) => output ?? UNKNOWN);
  }

  private loop(node: For | While, state: ShellState, input: Output): void {
    let name: string | undefined;
    let values: Output;
    if (node.type === 'For') {
      name = node.name.value;
      values = node.wordlist?.flatMap((word) => expandWord(word, this.expansion(state))) ?? state.positionals.slice(1);
    } else {
      this.visit(node.clause, state, input);
      const last = this.effects.commands.at(-1)?.words;
      if (last?.[0] === 'read') [name, values] = [last.at(-1), input];
    }
    if (values && values.length > MOST_ROUNDS) this.giveUp('limit', 'it loops too often');
    for (const value of values?.slice(0, MOST_ROUNDS) ?? [UNKNOWN]) {
      if (name !== undefined) state.variables[name] = value;
      this.visit(node.body, state, undefined);
    }
  }

  private expansion(state: ShellState): Expansion {
    const follow = (script: ParsedScript) =>
      this.nested(script, forkState(state), undefined, this.isOwnText && script.source === undefined);
    const { placeholder = () => UNKNOWN } = this.options;
    return { state, placeholder, substitute: (script) => this.reading(true, () => follow(script)) };
  }

  private command(node: CommandNode, state: ShellState, input: Output): Output {
    this.enter(node);
    if (++this.steps > MOST_COMMANDS) {
      this.giveUp('limit', 'it runs too many commands');
      return undefined;
    }
    const expansion = this.expansion(state);
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
      word.type === 'Word' ? expandWord(word, expansion) : this.assign(word, state),
    );
    const earlier = this.effects.writes.length;
    const redirected = this.redirect(node.redirects, state, input);
    const opened = this.effects.writes.slice(earlier).filter(({ file }) => !file.startsWith('/dev/'));
    const assignments = node.prefix.filter((item) => item.type === 'Assignment');
    const own = words.length > 0 && assignments.length > 0 ? forkState(state) : state;
    for (const assignment of assignments) this.assign(assignment, own, words.length > 0);
    const output = this.reading(opened.length > 0, () => this.run(words, own, redirected));
    for (const file of opened.map((write) => path.resolve(write.file))) {
      this.madeFiles.set(file, [this.madeFiles.get(file) ?? [], output ?? []].flat().join('\n'));
    }
    return output;
  }

  private assign({ name, value, append }: Assignment, state: ShellState, isExported = false): string {
    const expansion = this.expansion(state);
    const text = value.type === 'Word' ? expandText(value, expansion) : expandList(value.elements, expansion);
    const whole = append ? (state.variables[name] ?? '') + text : text;
    if (isExported || this.options.variables?.[name] !== undefined) exportVariable(state, name, whole);
    else state.variables[name] = whole;
    return `${name}=${whole}`;
  }

  /** Records the files that are opened for writing, and returns the new standard input. */
  private redirect(redirects: readonly Redirection[], state: ShellState, input: Output): Output {
    const expansion = this.expansion(state);
    return redirects.reduce((current, redirect) => {
      if (redirect.type === 'HereDoc') {
        const { parts, text } = redirect.body;
        return (parts ? expandQuoted(parts, expansion) : text).split('\n');
      }
      if (!redirect.target) return current;
      if (redirect.type === 'HereString') return expandText(redirect.target, expansion).split('\n');
      const files = expandWord(redirect.target, expansion);
      if (redirect.operator === '<') return outputOf('cat', ['--', ...files], undefined, state);
      if (redirect.operator.endsWith('&') && /^(?:\d+-?|-)$/.test(files[0] ?? '')) return current;
      for (const file of files) this.write({ file, reach: 'content' }, state);
      return current;
    }, input);
  }

  /** `launchers` are the words that stood before these. */
  run(words: string[], state: ShellState, input: Output, launchers: string[] = []): Output {
    const [first, ...args] = words;
    if (first === undefined) return [];
    const known = this.functions.get(first);
    if (known) return this.call(known.body, words, state, input, known.isOwnText);
    if (runBuiltin(words, state)) return [];
    const launch = launchOf(words, state, input);
    if (launch) {
      const before = [...launchers, ...launch.own];
      const outputs = launch.commands.map((command) => this.run(command, launch.state, launch.input, before));
      return outputs.length === 1 ? outputs[0] : undefined;
    }
    if (first === 'eval') return this.source(args.join(' '), state, input);
    if (first === 'trap') return this.source(args[0] ?? '', forkState(state), undefined);

    const record = (): Command => this.record([...launchers, ...words], state, input);
    const program = programName(first);
    if (SHELL.test(program)) return this.shell(args, forkState(state), input, record);
    const script = windowsScript(program, args);
    if (script !== undefined) return this.source(script, forkState(state), input);

    const command = record();
    if (first === 'source' || first === '.') return this.script(args, state);
    if (first === 'read') state.variables[args.at(-1) ?? 'REPLY'] = input?.[0] ?? UNKNOWN;
    if (program === 'find') {
      const { printed, commands } = evaluateFind(args, state, this.isRead);
      for (const each of commands) this.run(each, forkState(state), undefined);
      return printed;
    }
    const inside = (): ShellState => ({ ...forkState(state), parent: command });
    if (first.includes('/') && this.isShellScript(locate(state.cwd, first))) return this.script(words, inside());
    const surroundings = {
      input,
      disk: state.disk,
      home: homeOf(state),
      locate: (file: string) => locate(state.cwd, file),
      isFolder: (file: string) => this.isFolder(locate(state.cwd, file)),
      madeText: (file: string) => this.madeFiles.get(path.resolve(state.cwd, file)),
      follow: (script: string) => void this.source(script, inside(), undefined),
    };
    for (const write of writesOf(program, args, surroundings)) {
      this.write(write, state);
      if (program === 'mkdir') this.madeFolders.add(path.resolve(state.cwd, write.file));
    }
    return this.isRead ? outputOf(program, args, input, state) : undefined;
  }

  private record(words: string[], state: ShellState, input: Output): Command {
    const { cwd, inheritsEnv, isBackground = false, parent } = state;
    const env = Object.fromEntries(state.exported.map((name) => [name, state.variables[name]]));
    const command = { words, env, inheritsEnv, stdin: input?.join('\n'), cwd, isBackground, span: this.span, parent };
    this.effects.commands.push(command);
    return command;
  }

  private call(body: SyntaxNode, words: string[], state: ShellState, input: Output, isOwnText: boolean): Output {
    const { positionals } = state;
    state.positionals = words;
    const output = this.nested(body, state, input, isOwnText);
    state.positionals = positionals;
    return output;
  }

  /** A shell is a command of its own only where it runs a file. */
  private shell(words: string[], state: ShellState, input: Output, record: () => Command): Output {
    const { rest } = readArguments(words, 'o O');
    const options = readArguments(words.slice(0, words.length - rest.length), 'o O');
    if (options.has('n')) return [];
    if (options.has('c')) return this.source(rest[0] ?? '', { ...state, positionals: rest.slice(1) }, input);
    if (rest.length > 0 && rest[0] !== '-' && !options.has('s'))
      return this.script(rest, { ...state, parent: record() });
    return this.source(input?.join('\n') ?? '', { ...state, positionals: ['sh', ...rest] }, undefined);
  }

  private script(words: string[], state: ShellState): Output {
    const text = this.read(locate(state.cwd, words[0] ?? ''));
    return text === undefined ? undefined : this.call(parse(text), words, state, undefined, false);
  }

  private isShellScript(file: string): boolean {
    return file.endsWith('.sh') || /^#!.*\b(?:ba|z|da)?sh\b/.test(this.read(file) ?? '');
  }

  private read(file: string): string | undefined {
    return this.madeFiles.get(path.resolve(file)) ?? this.options.disk?.readScript(file);
  }

  private isFolder(folder: string): boolean {
    const prefix = path.resolve(folder) + path.sep;
    if (this.options.disk?.isFolder(folder)) return true;
    return [...this.madeFolders].some((made) => (made + path.sep).startsWith(prefix));
  }

  private write({ file, reach }: Write, { cwd }: ShellState): void {
    if (file !== '') this.effects.writes.push({ file: locate(cwd, file), reach, span: this.span });
  }
}
