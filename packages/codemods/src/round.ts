// One pass over the sites: from tasks to each file's edits.
import fs from 'node:fs';
import { addOptionalKey, editAgentFile, planEdits, Source, type TextEdit } from '@subagent-doctrine/edits';
import { decodeText, groupBy } from '@subagent-doctrine/policy';
import { questionsFor, type Question } from './questions.js';
import type { Scope } from './scope.js';
import { type Task } from './sites.js';
import type { Answer } from './typings.js';

export interface Round {
  files: Map<string, { text: string; edits: TextEdit[]; parts: string[] }>;
  left: Map<Task, string>;
  /** The files in which a type gains a key. */
  retyped: string[];
}

export async function planRound(tasks: Task[], scope: Scope): Promise<Round> {
  const { revisions, config, onProgress } = scope;
  const round: Round = { files: new Map(), left: new Map(), retyped: [] };
  const byFile = groupBy(tasks, ({ at }) => at.file);
  // A syntax tree is large and quick to make, so none is kept.
  const sourceOf = (file: string): Source =>
    new Source(file, revisions.textOf(file) ?? decodeText(fs.readFileSync(file)));
  const add = (file: string, text: string, edits: TextEdit[], parts: string[] = []): void => {
    const earlier = round.files.get(file);
    if (edits.length > 0)
      round.files.set(file, { text, edits: [...(earlier?.edits ?? []), ...edits], parts: earlier?.parts ?? parts });
  };

  const questions = questionsFor(tasks, sourceOf, config);
  const answers = await answer([...new Set(questions.values())], scope);
  const answerFor = (task: Task): Answer | undefined => {
    const question = questions.get(task);
    return question && answers.get(question);
  };

  let done = 0;
  for (const [file, own] of byFile) {
    if (file.endsWith('.md')) {
      const text = revisions.textOf(file) ?? '';
      add(file, text, [editAgentFile(text, config)]);
    } else {
      for (const task of own) task.typing = answerFor(task)?.typing;
      const source = sourceOf(file);
      const { edits, left, parts } = planEdits(source, own, config);
      add(file, source.text, edits, parts);
      for (const task of own) if (left.has(task)) round.left.set(task, left.get(task) ?? '');
    }
    onProgress?.(++done, byFile.size);
  }

  const newKeys = tasks.flatMap((task) => (round.left.has(task) ? [] : (answerFor(task)?.newKeys ?? [])));
  for (const { file, body, key, type } of new Map(newKeys.map((each) => [JSON.stringify(each), each])).values()) {
    const source = sourceOf(file);
    add(file, source.text, addOptionalKey(source, body, key, type));
    round.retyped.push(file);
  }
  return round;
}

/** ts-morph takes longer to load than a small project takes to fix, so it waits until there is a type to ask about. */
async function answer(questions: Question[], scope: Scope): Promise<Map<Question, Answer>> {
  if (questions.length === 0) return new Map();
  const { askTypeChecker } = await import('./typings.js');
  return askTypeChecker(questions, scope);
}
