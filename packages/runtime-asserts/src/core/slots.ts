// Counts across processes with no lock. Each taker appends a ticket to one file, and the first `total` tickets win.
import fs from 'node:fs';
import { unguarded } from './bypass.js';

const TICKET_BYTES = 36;

/** Exactly `total` calls succeed, however many processes race. The file's folder must exist. */
export function takeSlot(file: string, total: number): boolean {
  if (!hasFreeSlot(file, total)) return false;
  const ticket = crypto.randomUUID();
  unguarded(() => fs.appendFileSync(file, ticket));
  return slotsTaken(file) <= total || fs.readFileSync(file).indexOf(ticket) < total * TICKET_BYTES;
}

export function hasFreeSlot(file: string, total: number): boolean {
  return slotsTaken(file) < total;
}

function slotsTaken(file: string): number {
  return Math.floor((fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) / TICKET_BYTES);
}

/** A count that lives in memory until another process needs it, and in a file from then on. */
export class Counter {
  #taken = 0;

  constructor(private file?: string) {}

  has(total: number): boolean {
    return this.file === undefined ? this.#taken < total : hasFreeSlot(this.file, total);
  }

  take(total: number): boolean {
    if (this.file !== undefined) return takeSlot(this.file, total);
    return this.has(total) && ++this.#taken > 0;
  }

  moveTo(file: string): void {
    if (this.file !== undefined) return;
    if (this.#taken > 0) unguarded(() => fs.writeFileSync(file, Buffer.alloc(this.#taken * TICKET_BYTES)));
    this.file = file;
  }

  /** The caller removes the file. */
  moveBack(): void {
    if (this.file !== undefined) this.#taken = slotsTaken(this.file);
    this.file = undefined;
  }
}
