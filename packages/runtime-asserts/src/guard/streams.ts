// A stream flushes its buffer in whichever async context comes next. Each chunk is written as whoever wrote it instead.
import fs from 'node:fs';
import { currentFrame, mayWriteMemory, processFrame, runInFrame, type Frame } from '../core/scope.js';
import { memory } from '../parts.js';
import { patch } from './patch.js';

type Done = (error?: Error | null) => void;

const authors = new WeakMap<object, Frame>();

export function guardWriteStreams(): void {
  const { prototype } = fs.WriteStream;
  for (const name of ['write', 'end']) {
    patch(prototype, name, (original) => {
      return function (...args) {
        // A write that cannot land throws here, and not later when its commit has been published.
        if (isChunk(args[0]) && mayWriteMemory(currentFrame())) memory().memoryMeantBy(this);
        if (args.length > 0) args[0] = signed(args[0], args[1], this as fs.WriteStream);
        return original.apply(this, args);
      };
    });
  }

  patch(prototype, '_write', (write) => {
    return function (chunk, ...rest) {
      return runAs(authorOf(chunk), () => write.call(this, chunk, ...rest));
    };
  });

  patch(prototype, '_writev', (writev) => {
    return function writeByAuthor(this: unknown, buffered, done): unknown {
      const chunks = buffered as { chunk: unknown }[];
      const author = authorOf(chunks[0]?.chunk);
      const split = chunks.findIndex(({ chunk }) => authorOf(chunk) !== author);
      if (split === -1) return runAs(author, () => writev.call(this, chunks, done));
      const next: Done = (error) =>
        error ? (done as Done)(error) : writeByAuthor.call(this, chunks.slice(split), done);
      return runAs(author, () => writev.call(this, chunks.slice(0, split), next));
    };
  });
}

function isChunk(value: unknown): boolean {
  return typeof value === 'string' || ArrayBuffer.isView(value);
}

/** The chunk as a Buffer of its own, so that its author can be looked up later. */
function signed(chunk: unknown, encoding: unknown, stream: fs.WriteStream): unknown {
  const frame = currentFrame();
  if (frame === processFrame()) return chunk;
  let bytes: Buffer;
  if (typeof chunk === 'string') {
    const { _writableState: state } = stream as { _writableState?: { defaultEncoding: string } };
    bytes = Buffer.from(chunk, (typeof encoding === 'string' ? encoding : state?.defaultEncoding) as BufferEncoding);
  } else if (ArrayBuffer.isView(chunk)) {
    bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  } else {
    return chunk;
  }
  authors.set(bytes, frame);
  return bytes;
}

function authorOf(chunk: unknown): Frame {
  return authors.get(chunk as object) ?? processFrame();
}

function runAs<T>(author: Frame, work: () => T): T {
  return author === currentFrame() ? work() : runInFrame(author, work);
}
