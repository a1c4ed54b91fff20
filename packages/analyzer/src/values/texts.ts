import { gather } from '../maps.js';
import { constant, isInert, isNullish, UNKNOWN, type Slot, type Value } from './values.js';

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

const MAX_SPELLINGS = 24;
const MAX_LENGTH = 200_000;

/** Strings with holes. They stay plain strings, so path functions, patterns and the shell parser all work on them. */
export class Texts {
  readonly #holes: (Hole & { isSettled: boolean })[] = [];

  hole(hole: Hole): string {
    const isSettled = hole.values.every((value) =>
      value.kind === 'constant' ? this.isSettled(String(value.value)) : isInert(value) || isMeasure(value),
    );
    return `\uFDD0${this.#holes.push({ ...hole, isSettled }) - 1}\uFDD1`;
  }

  /** Whether no caller could fill one of its holes. */
  isSettled(text: string): boolean {
    return this.holesIn(text).every(({ isSettled }) => isSettled);
  }

  /** The same text, with unknowns for what a caller could have filled in. */
  close(text: string): string {
    if (this.isSettled(text)) return text;
    return text.replace(HOLES, (placeholder) => {
      const [hole] = this.holesIn(placeholder);
      if (!hole || hole.isSettled) return placeholder;
      return this.hole({ slot: hole.slot, values: [UNKNOWN, ...hole.values.filter(isInert)] });
    });
  }

  holesIn(text: string): (Hole & { isSettled: boolean })[] {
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
        picks.length * spellings.length <= MAX_SPELLINGS && spellings.every((text) => text.length < MAX_LENGTH);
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

/** What Node itself computes, such as a time or a random id. */
const isMeasure = (value: Value): boolean =>
  value.kind === 'external' && (value.module === '' || value.module === 'crypto');
