import type { Config } from '@subagent-doctrine/policy';
import { HOLE } from '../values/texts.js';

/** Recognises the depth key in each of its spellings. */
export class DepthKey {
  readonly #variable: string;
  readonly #name: RegExp;
  readonly #anywhere: RegExp;
  readonly #inText: RegExp;

  constructor({ key, env }: Config['depth']) {
    const names = `(${anySpelling(key)}|${anySpelling(env)})`;
    const flag = `--${names}(?:=|\\s+)(?!--)`;
    const statement = `(?<![\\w-])${names}[\\\\"'\`*]*(?:[ \\t]*[:=>]|[ \\t]+is\\b)[ \\t*]*`;
    this.#variable = env;
    this.#name = new RegExp(`^[#_]?${anySpelling(key)}$`, 'i');
    this.#anywhere = new RegExp(names, 'i');
    this.#inText = new RegExp(`(?:${flag}|${statement})[\\\\"'\`]*(${HOLE}|-?\\d+(?:\\.\\d+)?|[^\\s"'\`,;]+)`, 'gi');
  }

  matches(name: string): boolean {
    return name === this.#variable || this.#name.test(name);
  }

  occursIn(text: string): boolean {
    return this.#anywhere.test(text);
  }

  /** What a prompt or a command line gives as the depth. */
  valuesIn(text: string): string[] {
    if (!this.occursIn(text)) return [];
    return [...text.matchAll(this.#inText)].flatMap(([, flag, key, value = '']) =>
      this.matches(flag ?? key ?? '') ? value : [],
    );
  }
}

function anySpelling(name: string): string {
  const words = name.split(/[_-]+|(?<=[a-z])(?=[A-Z])/);
  return words.map((word) => word.replace(/\W/g, '\\$&')).join('[_-]?');
}
