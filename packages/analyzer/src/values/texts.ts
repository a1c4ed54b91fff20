import { MAX_SPELLINGS, MAX_TEXT_LENGTH } from '../limits.js';
import { gather } from '../maps.js';
import { constant, isNullish, isText, type Slot, type Value } from './values.js';

/** A part of a string that is not known. */
export interface Hole {
  values: Value[];
  slot: Slot;
  /** It stands for the JSON of its values. */
  isJson?: boolean;
}

/** Unicode's noncharacters, which no real text holds, mark a hole's number. */
export const HOLE = '\uFDD0\\d+\uFDD1';
const HOLES = /\uFDD0(\d+)\uFDD1/g;

/** Strings with holes. They stay plain strings, so path functions, patterns and the shell parser all work on them. */
export class Texts {
  readonly #holes: Hole[] = [];

  hole(hole: Hole): string {
    return `\uFDD0${this.#holes.push(hole) - 1}\uFDD1`;
  }

  /** The values behind the holes of some texts, and behind the holes of those. */
  valuesBehind(texts: string[]): Set<Value> {
    const values = new Set<Value>(texts.map((text) => constant(text)));
    for (const value of values)
      if (isText(value))
        for (const hole of this.holesIn(value.value)) for (const inner of hole.values) values.add(inner);
    return values;
  }

  holesIn(text: string): Hole[] {
    const holes = [];
    for (let at = text.indexOf('\uFDD0'); at !== -1; at = text.indexOf('\uFDD0', at + 1)) {
      const hole = this.#holes[Number.parseInt(text.slice(at + 1, at + 12))];
      if (hole) holes.push(hole);
    }
    return holes;
  }

  /** Each string that the values may turn into. */
  spell(values: Value[], slot: Slot): string[] {
    const present = values.filter((value) => !isNullish(value));
    const spellings = gather(present, (value) => (value.kind === 'constant' ? String(value.value) : []));
    const others = present.filter((value) => value.kind !== 'constant');
    if (others.length > 0) spellings.push(this.hole({ values: others, slot }));
    return spellings.length > 0 ? spellings : [this.hole({ values, slot })];
  }

  /** Every way to pick one spelling of each part. Past the limit, a part's spellings share one hole. */
  combine(parts: { spellings: string[]; slot: Slot }[]): string[][] {
    let picks: string[][] = [[]];
    for (const { spellings, slot } of parts) {
      const fits =
        picks.length * spellings.length <= MAX_SPELLINGS && spellings.every((text) => text.length < MAX_TEXT_LENGTH);
      const options = fits ? spellings : [this.hole({ values: spellings.map((text) => constant(text)), slot })];
      const [only] = options;
      if (options.length === 1 && only !== undefined) for (const pick of picks) pick.push(only);
      else picks = gather(picks, (pick) => options.map((option) => [...pick, option]));
    }
    return picks;
  }
}

export const hasHole = (text: string): boolean => text.includes('\uFDD0');
export const isHole = (text: string): boolean => /^\uFDD0\d+\uFDD1$/.test(text);
export const fillHoles = (text: string, filler: string): string => text.replace(HOLES, filler);
