import path from 'node:path';
import { locate, UNKNOWN, type Place } from './state.js';
import { textMatcher } from './words.js';

export interface Search {
  /** The paths that it prints. */
  printed: string[];
  /** What its actions do, as the commands that would do the same. */
  commands: string[][];
}

type Test = (file: string) => boolean;

const TAKES_VALUE =
  /^-(?:[acm](?:time|min)|[ac]?newer\w*|size|perm|user|group|[ug]id|links|inum|samefile|i?lname|i?regex|regextype|xtype|printf|fstype)$/;

/**
 * Evaluates a `find` command on the real tree. A test on time, size or owner is taken to pass.
 * With no disk every test is. `isRead` says whether anything uses what it prints.
 */
export function evaluateFind(args: string[], { cwd, disk }: Place, isRead: boolean): Search {
  const words = args.filter((word) => !/^-[HLP]$/.test(word));
  const firstTest = words.findIndex((word) => /^[-(!]/.test(word));
  const starts = words.splice(0, firstTest < 0 ? words.length : firstTest);
  const search: Search = { printed: [], commands: [] };
  const depth = { min: 0, max: Infinity };
  const pruned: string[] = [];
  const actions: string[] = [];

  function action(name: string, perform: (file: string) => unknown): Test {
    actions.push(name);
    return (file) => (perform(file), true);
  }

  function primary(): Test {
    const word = words.shift() ?? '';
    const value = (): string => words.shift() ?? '';
    if (word === '!' || word === '-not') {
      const isUndecided = !disk || TAKES_VALUE.test(words[0] ?? '') || words[0] === '-empty';
      const inner = primary();
      return (file) => isUndecided || !inner(file);
    }
    if (word === '(') {
      const group = alternatives();
      words.shift();
      return group;
    }
    if (/^-i?(?:name|path|wholename)$/.test(word)) {
      const matches = textMatcher(value(), word.startsWith('-i'));
      if (!disk) return () => true;
      return /^-i?name$/.test(word) ? (file) => matches(path.basename(file)) : matches;
    }
    if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
      const end = words.findIndex((later) => later === ';' || later === '+');
      const command = words.splice(0, end < 0 ? words.length : end + 1).slice(0, -1);
      return action(word, (file) => search.commands.push(command.map((part) => part.replaceAll('{}', () => file))));
    }
    if (word === '-type') {
      const wantsFolder = value() === 'd';
      return (file) => !disk || disk.isFolder(locate(cwd, file)) === wantsFolder;
    }
    if (word === '-delete') return action(word, (file) => search.commands.push(['unlink', '--', file]));
    if (word === '-print' || word === '-print0') return action(word, (file) => search.printed.push(file));
    if (word === '-prune') return (file) => disk !== undefined && pruned.push(`${file}/`) > 0;
    if (word === '-empty')
      return (file) => !disk || (disk.isFolder(locate(cwd, file)) && disk.namesIn(locate(cwd, file)).length === 0);
    if (word === '-mindepth') depth.min = Number(value());
    else if (word === '-maxdepth') depth.max = Number(value());
    else if (/^-f(?:print[0f]?|ls)$/.test(word)) search.commands.push(['tee', '--', value()]);
    else if (TAKES_VALUE.test(word)) value();
    return () => true;
  }

  function alternatives(): Test {
    const tests: Test[] = [];
    while (words[0] !== undefined && !['-o', '-or', ')'].includes(words[0])) tests.push(primary());
    const all: Test = (file) => tests.every((test) => test(file));
    if (words[0] === undefined || words[0] === ')') return all;
    words.shift();
    const otherwise = alternatives();
    return (file) => all(file) || otherwise(file);
  }

  const expression = alternatives();
  if (!isRead && actions.every((name) => name.startsWith('-print'))) return search;
  for (const start of starts.length > 0 ? starts : ['.']) {
    for (const inner of disk ? ['', ...disk.descendants(locate(cwd, start), depth.max)] : [UNKNOWN]) {
      const file = inner ? `${start.replace(/\/$/, '')}/${inner}` : start;
      const level = inner ? inner.split('/').length : 0;
      if ((disk && level < depth.min) || pruned.some((folder) => file.startsWith(folder))) continue;
      if (expression(file) && actions.length === 0) search.printed.push(file);
    }
  }
  return search;
}
