import path from 'node:path';
import { programName } from '@subagent-doctrine/policy';
import { forEachChild, parse } from 'unbash';
import type { Assignment, Command, For, ParsedScript, Redirection, SyntaxNode, While } from 'unbash';
import { readArguments } from './arguments.js';
import { isFolder, readScript } from '../files.js';
import { evaluateFind } from './find.js';
import { outputOf } from './output.js';
import { forkState, locate, UNKNOWN, type Output, type ShellState, type Write } from './state.js';
import { expandList, expandQuoted, expandText, expandWord, type Expansion } from './words.js';
import { writesOf } from './writers.js';

export interface Effects {
  writes: Write[];
  /** Every command line that would run, with its words expanded. */
  commands: string[][];
  /** Why a part of the script could not be followed. */
  gap?: string;
}

const SHELL = /^(?:ba|z|da|k|a)?sh$/;
const DECLARATION = /^(?:export|declare|typeset|local|readonly)$/;
const PACKAGE_RUNNER = /^(?:(?:uv|poetry|pipenv) run|(?:npm|pnpm|yarn) (?:exec|dlx))$/;
const DEEPEST_NESTING = 12;
const MOST_ROUNDS = 1000;
const MOST_COMMANDS = 20_000;

/** Programs that run the command in their arguments, each with its options that take a value. */
const LAUNCHERS = new Map(
  Object.entries({
    builtin: '',
    busybox: '',
    command: '',
    doas: 'u',
    env: 'u unset C chdir',
    exec: 'a',
    flock: 'w timeout',
    ionice: 'c n',
    nice: 'n',
    nohup: '',
    npx: 'p package with',
    setsid: '',
    stdbuf: 'i o e',
    sudo: 'u user g group',
    time: 'f o',
    timeout: 's signal k kill-after',
    xargs: 'I n P L d a s E',
  }),
);

/** Follows a script without running it, through every branch, to see what it would write and start. */
export function effectsOf(script: string, cwd: string, variables: ShellState['variables']): Effects {
  const walker = new Walker();
  walker.source(script, { cwd, variables: { ...variables }, positionals: [] }, undefined);
  return walker.effects;
}

/** Whether a `cd` in it may never happen. One that stands first, or after a plain command and `&&`, is taken to. */
function isConditional(node: SyntaxNode): boolean {
  if (node.type !== 'AndOr') return node.type === 'If' || node.type === 'Case';
  const [first] = node.commands;
  const name = first?.type === 'Command' ? first.name?.value : '[';
  return name !== 'cd' && (name === '[' || name === 'test' || node.operators[0] === '||');
}

class Walker {
  readonly effects: Effects = { writes: [], commands: [] };
  private readonly functions = new Map<string, SyntaxNode>();
  private readonly madeFolders = new Set<string>();
  /** What the script itself has put in files, which it may go on to run. */
  private readonly madeFiles = new Map<string, string>();
  private nesting = 0;
  private steps = 0;
  /** Whether anything uses the current command's output. Foreseeing it can mean reading many files. */
  private isRead = false;

  source(text: string, state: ShellState, input: Output): Output {
    return this.nested(() => this.visit(parse(text), state, input));
  }

  private nested(follow: () => Output): Output {
    if (this.nesting >= DEEPEST_NESTING) {
      this.effects.gap ??= 'it is nested too deeply';
      return undefined;
    }
    this.nesting++;
    const output = follow();
    this.nesting--;
    return output;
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
        const output = this.visit(node.command, node.background ? forkState(state) : state, input);
        // After `cd missing; ...` the rest runs where it was.
        if (!state.cwd.includes(UNKNOWN) && !this.isFolder(state.cwd)) state.cwd = cwd;
        if (state.cwd !== cwd && isConditional(node.command)) state.cwd = UNKNOWN;
        return output;
      }
      case 'Pipeline':
        return node.commands.reduce((piped, stage, index, { length }) => {
          return this.reading(index < length - 1, () =>
            this.visit(stage, length > 1 ? forkState(state) : state, piped),
          );
        }, input);
      case 'Subshell':
        return this.visit(node.body, forkState(state), input);
      case 'Redirected':
        return this.visit(node.command, state, this.redirect(node.redirects, state, input));
      case 'Function':
        this.functions.set(node.name.value, node.body);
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
    if (error) this.effects.gap ??= `it does not parse (${error.message})`;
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
      const last = this.effects.commands.at(-1);
      if (last?.[0] === 'read') [name, values] = [last.at(-1), input];
    }
    for (const value of values?.slice(0, MOST_ROUNDS) ?? [UNKNOWN]) {
      if (name !== undefined) state.variables[name] = value;
      this.visit(node.body, state, undefined);
    }
  }

  private expansion(state: ShellState): Expansion {
    const follow = (script: ParsedScript) => this.nested(() => this.visit(script, forkState(state), undefined));
    return { state, substitute: (script) => this.reading(true, () => follow(script)) };
  }

  private command(node: Command, state: ShellState, input: Output): Output {
    if (++this.steps > MOST_COMMANDS) {
      this.effects.gap ??= 'it runs too many commands';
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
    for (const assignment of assignments) this.assign(assignment, own);
    const output = this.reading(opened.length > 0, () => this.run(words, own, redirected));
    for (const file of opened.map((write) => path.resolve(write.file))) {
      this.madeFiles.set(file, [this.madeFiles.get(file) ?? [], output ?? []].flat().join('\n'));
    }
    return output;
  }

  private assign({ name, value, append }: Assignment, state: ShellState): string {
    const expansion = this.expansion(state);
    const text = value.type === 'Word' ? expandText(value, expansion) : expandList(value.elements, expansion);
    state.variables[name] = append ? (state.variables[name] ?? '') + text : text;
    return `${name}=${text}`;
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
      if (redirect.operator === '<') return outputOf('cat', ['--', ...files], undefined, state.cwd);
      if (redirect.operator.endsWith('&') && /^(?:\d+-?|-)$/.test(files[0] ?? '')) return current;
      for (const file of files) this.write({ file, reach: 'content' }, state);
      return current;
    }, input);
  }

  private run(words: string[], state: ShellState, input: Output): Output {
    const [first, ...args] = words;
    if (first === undefined || DECLARATION.test(first)) return [];
    const body = this.functions.get(first);
    if (body) return this.call(body, words, state, input);
    const program = programName(first);
    if (LAUNCHERS.has(program)) return this.launch(program, args, state, input);
    if (program === 'cd' || program === 'pushd' || program === 'popd') return this.changeFolder(program, args, state);
    if (first === 'set' && args[0] === '--') state.positionals = ['sh', ...args.slice(1)];
    if (first === 'shift') state.positionals = state.positionals.toSpliced(1, Number(args[0] ?? 1));
    if (PACKAGE_RUNNER.test(`${program} ${args[0] ?? ''}`)) return this.launch('npx', args.slice(1), state, input);
    if (program === 'eval') return this.source(args.join(' '), state, input);
    if (program === 'trap') return this.source(args[0] ?? '', forkState(state), undefined);
    if (first === 'source' || first === '.') return this.script(args, state);
    if (SHELL.test(program)) return this.shell(args, state, input);

    this.effects.commands.push(words);
    if (first === 'read') state.variables[args.at(-1) ?? 'REPLY'] = input?.[0] ?? UNKNOWN;
    if (program === 'find') {
      const { printed, commands } = evaluateFind(args, state.cwd, this.isRead);
      for (const command of commands) this.run(command, forkState(state), undefined);
      return printed;
    }
    if (first.includes('/') && this.isShellScript(locate(state.cwd, first))) return this.shell(words, state, input);
    const surroundings = {
      input,
      locate: (file: string) => locate(state.cwd, file),
      isFolder: (file: string) => this.isFolder(locate(state.cwd, file)),
      madeText: (file: string) => this.madeFiles.get(path.resolve(state.cwd, file)),
      follow: (script: string) => void this.source(script, forkState(state), undefined),
    };
    for (const write of writesOf(program, args, surroundings)) {
      this.write(write, state);
      if (program === 'mkdir') this.madeFolders.add(path.resolve(state.cwd, write.file));
    }
    return this.isRead ? outputOf(program, args, input, state.cwd) : undefined;
  }

  private call(body: SyntaxNode, words: string[], state: ShellState, input: Output): Output {
    const { positionals } = state;
    state.positionals = words;
    const output = this.nested(() => this.visit(body, state, input));
    state.positionals = positionals;
    return output;
  }

  private launch(program: string, words: string[], state: ShellState, input: Output): Output {
    const valued = LAUNCHERS.get(program);
    let { rest } = readArguments(words, valued);
    const options = readArguments(words.slice(0, words.length - rest.length), valued);
    if (program === 'command' && options.has('v', 'V')) return undefined;
    if (program === 'timeout' || program === 'flock') rest = rest.slice(1);
    if (program === 'flock' && rest[0] === '-c') rest = ['sh', ...rest];

    const own = program === 'command' || program === 'builtin' ? state : forkState(state);
    if (program === 'env') own.cwd = locate(own.cwd, options.values('C', 'chdir')[0] ?? '.');
    for (let match; (match = /^(\w+)=(.*)$/s.exec(rest[0] ?? '')); rest = rest.slice(1)) {
      own.variables[match[1] ?? ''] = match[2];
    }
    if (program !== 'xargs') return this.run(rest, own, input);

    // Item by item, which for files comes to the same as all at once.
    const [placeholder] = options.values('I');
    const lines = (input ?? [UNKNOWN]).filter((line) => line !== '');
    for (const item of placeholder || options.has('0') ? lines : lines.flatMap((line) => line.trim().split(/\s+/))) {
      const command = placeholder ? rest.map((word) => word.replaceAll(placeholder, () => item)) : [...rest, item];
      this.run(command, own, undefined);
    }
    return undefined;
  }

  private changeFolder(program: string, args: string[], state: ShellState): Output {
    const { variables, cwd } = state;
    const [named = variables.HOME ?? UNKNOWN] = readArguments(args).operands;
    const { pushed = [] } = state;
    const previous = program === 'popd' ? pushed.at(-1) : variables.OLDPWD;
    const folder = program === 'popd' || named === '-' ? (previous ?? UNKNOWN) : named;
    if (program !== 'cd') state.pushed = program === 'pushd' ? [...pushed, cwd] : pushed.slice(0, -1);
    const target = locate(cwd, folder);
    state.cwd = target.includes(UNKNOWN) ? target : path.resolve(target);
    variables.OLDPWD = cwd;
    return [];
  }

  private shell(words: string[], state: ShellState, input: Output): Output {
    const { rest } = readArguments(words, 'o O');
    const options = readArguments(words.slice(0, words.length - rest.length), 'o O');
    const child = forkState(state);
    if (options.has('n')) return [];
    if (options.has('c')) return this.source(rest[0] ?? '', { ...child, positionals: rest.slice(1) }, input);
    if (rest.length > 0 && rest[0] !== '-' && !options.has('s')) return this.script(rest, child);
    return this.source(input?.join('\n') ?? '', { ...child, positionals: ['sh', ...rest] }, undefined);
  }

  private script(words: string[], state: ShellState): Output {
    const text = this.read(locate(state.cwd, words[0] ?? ''));
    return text === undefined ? undefined : this.call(parse(text), words, state, undefined);
  }

  private isShellScript(file: string): boolean {
    return file.endsWith('.sh') || /^#!.*\b(?:ba|z|da)?sh\b/.test(this.read(file) ?? '');
  }

  private read(file: string): string | undefined {
    return this.madeFiles.get(path.resolve(file)) ?? readScript(file);
  }

  private isFolder(folder: string): boolean {
    const prefix = path.resolve(folder) + path.sep;
    return isFolder(folder) || [...this.madeFolders].some((made) => (made + path.sep).startsWith(prefix));
  }

  private write({ file, reach }: Write, { cwd }: ShellState): void {
    if (file !== '') this.effects.writes.push({ file: locate(cwd, file), reach });
  }
}
