import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { parseSync, rawTransferSupported } from 'oxc-parser';
import type { Comment, ParseResult, ParserOptions, Program } from 'oxc-parser';
import { TOO_DEEP } from '../../ir/builder.js';
import { MAX_FILE_BYTES } from '../../limits.js';
import { mayOverflowParser } from './overflow.js';

export interface Parsed {
  program: Program;
  comments: Comment[];
  /** Set when the file could not be read in full. The program is then empty or incomplete. */
  error?: { offset: number; message: string };
}

let rawTransfer = rawTransferSupported();

export function parseSource(file: string, text: string): Parsed {
  const options = optionsFor(file);
  if (text.length > MAX_FILE_BYTES) {
    return refusal(`is larger than ${MAX_FILE_BYTES / 2 ** 20} MB, which is past the analyzer's limit`);
  }
  if (mayOverflowParser(text) && crashesParser(text, options)) return refusal(TOO_DEEP);
  try {
    const result = parse(text, options);
    const [first] = errorsOf(result);
    if (!first) return result;
    // CommonJS may return at its top level and use `await` as a name.
    const asCommonjs = parse(text, { ...options, sourceType: 'commonjs' });
    if (errorsOf(asCommonjs).length === 0) return asCommonjs;
    return refusal(`does not parse: ${first.message}`, first.labels[0]?.start);
  } catch (error) {
    if (error instanceof RangeError) return refusal(TOO_DEEP);
    throw error;
  }
}

function optionsFor(file: string): ParserOptions {
  const lang = /\.[cm]?ts$/.test(file) ? 'ts' : file.endsWith('.tsx') ? 'tsx' : 'jsx';
  return { lang, sourceType: 'module', preserveParens: false };
}

function errorsOf({ errors }: ParseResult): ParseResult['errors'] {
  return errors.filter((error) => (error.severity as string) === 'Error');
}

function parse(text: string, options: ParserOptions): ParseResult {
  if (rawTransfer) {
    try {
      return parseSync('', text, { ...options, rawTransfer });
    } catch (error) {
      if (error instanceof RangeError && error.message.includes('call stack')) throw error;
      // Raw transfer reserves gigabytes of address space, which a ulimit may deny.
      rawTransfer = false;
    }
  }
  return parseSync('', text, options);
}

function crashesParser(text: string, options: ParserOptions): boolean {
  const parser = createRequire(import.meta.url).resolve('oxc-parser');
  const trial = `require(process.argv[1]).parseSync('', require('fs').readFileSync(0, 'utf8'), ${JSON.stringify(options)})`;
  const { signal, status } = spawnSync(process.execPath, ['-e', trial, parser], {
    input: text,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  return signal !== null || (status ?? 0) > 1;
}

function refusal(message: string, offset = 0): Parsed {
  return { program: parseSync('empty.js', '').program, comments: [], error: { offset, message } };
}
