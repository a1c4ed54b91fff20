// The project files that a command runs, in any language.
import path from 'node:path';
import { findUp, programIndex, programName } from '@subagent-doctrine/policy';
import type { Activation } from '../graph/tokens.js';
import type { Call, SourceFile } from '../ir/nodes.js';
import { JS_RUNNER } from '../models/processes.js';
import type { Evaluator } from '../values/evaluator.js';
import { toPosix } from '../values/members.js';
import { hasHole, HOLE, isHole } from '../values/texts.js';
import { isText, type Value } from '../values/values.js';

const UNKNOWN_FOLDER = new RegExp(`^.*${HOLE}/`, 's');

/** The top levels of those files. A relative path may start at `folders`, at the root, or at or above the caller. */
export function scriptsIn(ev: Evaluator, call: Call, lines: string[][], folders = (): Value[] => []): Activation[] {
  const { root } = ev.policy;
  const names = lines.flatMap(scriptNames);
  if (names.length === 0) return [];
  const starts = [
    ...folders()
      .filter(isText)
      .map(({ value }) => path.resolve(root, value.replace(UNKNOWN_FOLDER, ''))),
    root,
  ];
  findUp(path.dirname(call.file.name), (folder) => folder === root || !starts.push(folder));
  return names.flatMap((name) => {
    const found = starts.map((start) => filesAt(ev, start, name.replace(UNKNOWN_FOLDER, '')));
    return found.find(({ length }) => length > 0)?.map((file) => ev.graph.top(file)) ?? [];
  });
}

function scriptNames(words: string[]): string[] {
  const node = words.findIndex((word) => JS_RUNNER.test(programName(word)));
  // What cannot be computed, and is handed a script, is its interpreter.
  const isHanded = isHole(words[0] ?? '') || /^(?:source|\.)$/.test(words[0] ?? '');
  const line = node > 0 ? words.slice(node) : isHanded ? ['python', ...words.slice(1)] : words;
  const at = programIndex(line);
  const name = line[at] ?? '';
  if (line[at - 1] === '-m') {
    const module = name.replaceAll('.', '/');
    return ['', 'src/'].flatMap((folder) => [`${folder}${module}.py`, `${folder}${module}/__main__.py`]);
  }
  // Node adds an extension, and any other bare name is looked for on the PATH.
  return (node === -1 ? /[./\\]/.test(name) : at > 0 && name !== '') ? [name] : [];
}

/** A computed name in a known folder may be any of that folder's. */
function filesAt({ graph }: Evaluator, start: string, name: string): SourceFile[] {
  const { codebase, files } = graph;
  const target = path.resolve(start, name);
  if (!hasHole(name)) return [codebase.files.get(codebase.resolver.fileAt(target) ?? '') ?? []].flat();
  if (!toPosix(name).includes('/')) return [];
  const pieces = toPosix(target).split(new RegExp(HOLE));
  const pattern = new RegExp(`^${pieces.map((piece) => piece.replace(/\W/g, '\\$&')).join('[^/]*')}$`);
  return files.filter((file) => pattern.test(toPosix(file.name)) && !/(?:__init__\.py|\.md)$/.test(file.name));
}
