// Which language a file is in.
import path from 'node:path';

export type SourceKind = 'javascript' | 'python' | 'shell' | 'markdown';

/** An interpreter's name, with any folder, `env` and its options before it. */
const INTERPRETER = /^#!.*?[/ \t](?:(python[\d.]*|uv run)|(?:ba|da|k|z)?sh)(?:\s|$)/;

/** A script with no extension goes by its first line, which `start` must hold. */
export function kindOf(file: string, start: () => string): SourceKind | undefined {
  const extension = path.extname(file);
  if (/^\.(?:[cm]?[jt]s|[jt]sx)$/.test(extension)) return 'javascript';
  if (extension === '.py') return 'python';
  if (extension === '.sh' || extension === '.bash') return 'shell';
  if (extension === '.md') return 'markdown';
  const interpreter = extension === '' ? INTERPRETER.exec(start()) : null;
  return interpreter ? (interpreter[1] ? 'python' : 'shell') : undefined;
}
