import fs from 'node:fs';
import path from 'node:path';
import { decodeText, parseJson } from '@subagent-doctrine/policy';
import { errorCode } from '../../workspace/paths.js';

export type JsonObject = Partial<Record<string, unknown>>;

/** `cause` ends a sentence about `file`. */
export interface FileProblem {
  file: string;
  cause: string;
}

/** The object in a tsconfig or a package.json. Without one, `problem` ends a sentence about the file. */
export function readJsonFile(file: string): { json: JsonObject; problem?: string } {
  let text: string;
  try {
    text = decodeText(fs.readFileSync(file));
  } catch (error) {
    return { json: {}, problem: `cannot be read (${errorCode(error)})` };
  }
  // TypeScript accepts an empty config, and npm no empty package.json.
  const { value, problem } = parseJson(text, path.basename(file) !== 'package.json');
  if (problem !== undefined) return { json: {}, problem: `is ${problem}` };
  return value === undefined || isObject(value) ? { json: value ?? {} } : { json: {}, problem: 'holds no object' };
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The strings in a value that should be one string or a list of them. */
export function stringsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}
