// The JSON files in which packages and agent hosts keep their settings.
import fs from 'node:fs';
import path from 'node:path';
import { cached } from '../../maps.js';
import { displayPath, isInside } from '../../workspace/paths.js';
import { isObject, readJsonFile } from './json-file.js';

export interface Setting {
  value: unknown;
  /** The folder that `name` was found in. */
  folder?: string;
  /** Why the file cannot be read, as a sentence. */
  problem?: string;
}

export class Settings {
  readonly #files = new Map<string, ReturnType<typeof readJsonFile> | undefined>();

  constructor(private readonly root: string) {}

  /** The value at a path of keys, in the nearest file of this name from `start` up to the project's root. */
  nearest(start: string, name: string, keys: string[] = []): Setting {
    for (let folder = path.dirname(start); isInside(this.root, folder); folder = path.dirname(folder)) {
      const file = path.join(folder, name);
      const read = cached(this.#files, file, () => (fs.existsSync(file) ? readJsonFile(file) : undefined));
      if (read) {
        const value = keys.reduce<unknown>((holder, key) => (isObject(holder) ? holder[key] : undefined), read.json);
        const shown = displayPath(this.root, file);
        return { value, folder, problem: read.problem && `Its settings are not known, as ${shown} ${read.problem}.` };
      }
      if (folder === this.root) break;
    }
    return { value: undefined };
  }
}
