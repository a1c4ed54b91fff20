// Writes one piece of plumbing for several functions at once.

const KEYS = ['research', 'review', 'digest', 'archive', 'translate', 'triage', 'outline', 'verify', 'index'];

/** The most that the functions have in common. Only a piece with keys can share its store. */
export const SHARING = ['nothing', 'library', 'store'];

/**
 * `nexts` are expressions for the functions, `id` keeps names apart from another piece's, and `files` has a file for
 * each of library, store and fill. For each function it returns the lines that carry it, and `use`, which writes the
 * statements that call it with a given input.
 */
export function lay(piece, { id, nexts, sharing, files, linker }) {
  const sharesStore = sharing === 'store' && piece.fill?.includes('KEY');
  const written = new Map();
  const write = (file, code) => written.get(code) ?? written.set(code, linker.add(file, code)).get(code);

  return nexts.map((next, index) => {
    const own = `${id}${'abcdefghi'[index]}`;
    const suffixes = { '#': sharing === 'nothing' ? own : id, '@': sharesStore ? id : own, $: own };
    const spell = (part) =>
      dedent(part)
        .replace(/(?<=\w)[#@$]/g, (mark) => suffixes[mark])
        // Separate stores use the same key, so that the key alone tells nothing.
        .replaceAll('KEY', KEYS[sharesStore ? index : 0])
        .replaceAll('NEXT(', next.includes('=>') ? '(NEXT)(' : 'NEXT(')
        .replaceAll('NEXT', next);
    const parts = ['library', 'store', 'fill'].filter((part) => piece[part]);
    return {
      lines: parts.flatMap((part) => write(files[part], spell(piece[part]))),
      use: (input) => spell(piece.use).replaceAll('INPUT', input),
    };
  });
}

const dedent = (text) => text.replace(/^ {6}/gm, '').trim();
