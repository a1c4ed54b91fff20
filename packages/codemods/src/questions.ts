// What must be known about a callee's types before its call can be edited.
import path from 'node:path';
import { carrierOf, importedCallee, type Source } from '@subagent-doctrine/edits';
import { memoize, type Config } from '@subagent-doctrine/policy';
import type { Task } from './sites.js';
import { findTsconfig, isTypeChecked } from './tsconfig.js';

export interface Question {
  file: string;
  tsconfig: string | undefined;
  call: { start: number; end: number };
  argument: number;
  /** From the argument to the new value. It is empty where the argument is that value. */
  path: string[];
  value: 'depth' | 'env';
}

/** Calls of one imported function share a question, so the type checker loads one of their files and not all. */
export function questionsFor(tasks: Task[], sourceOf: (file: string) => Source, config: Config): Map<Task, Question> {
  const tsconfigFor = memoize(findTsconfig);
  const shared = new Map<string, Question>();
  const questions = new Map<Task, Question>();
  let source: Source | undefined;
  let isChecked = false;
  for (const task of tasks) {
    const slot = slotOf(task, config);
    if (!slot) continue;
    const { file, start, end } = task.at;
    const folder = path.dirname(file);
    const tsconfig = tsconfigFor(folder);
    if (source?.file !== file) {
      source = sourceOf(file);
      isChecked = isTypeChecked(file, source.text, tsconfig);
    }
    if (!isChecked) continue;

    const { specifier, name } = importedCallee(source, task) ?? {};
    const module = specifier?.startsWith('.') ? path.resolve(folder, specifier) : specifier;
    const key = JSON.stringify([tsconfig, slot, module === undefined ? [file, start, end] : [module, name]]);
    const question = shared.get(key) ?? { file, tsconfig, call: { start, end }, ...slot };
    shared.set(key, question);
    questions.set(task, question);
  }
  return questions;
}

function slotOf(
  { repair: whole, isWrapperCall }: Task,
  { depth }: Config,
): Pick<Question, 'argument' | 'path' | 'value'> | undefined {
  const repair = carrierOf(whole);
  if (repair.kind === 'options')
    return { argument: repair.argument, path: [...repair.path, repair.key ?? depth.key], value: 'depth' };
  if (repair.kind === 'positional') return { argument: repair.argument, path: [], value: 'depth' };
  return repair.kind === 'env' && isWrapperCall
    ? { argument: repair.argument, path: repair.path, value: 'env' }
    : undefined;
}
