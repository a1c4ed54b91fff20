// What a file's extension says about it.

/** What is analysed, in the order in which an import without an extension tries them. */
export const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.cts', '.mjs', '.cjs'];

/** The extensions that may stand behind the one that an import spells. */
export const SOURCES_OF: Record<string, string[]> = {
  '.js': ['.js', '.ts', '.tsx', '.jsx'],
  '.jsx': ['.jsx', '.tsx'],
  '.mjs': ['.mjs', '.mts'],
  '.cjs': ['.cjs', '.cts'],
};

export const DECLARATION_FILE = /\.d\.(?:[cm]?ts|[^./\\]+\.ts)$/;

const ASSET_EXTENSIONS = [
  'json jsonc json5 jsonl yaml yml toml xml csv tsv graphql gql sql proto prisma',
  'txt md html htm hbs mustache njk liquid pdf',
  'css scss sass less styl pcss',
  'svg png jpg jpeg gif webp avif ico bmp woff woff2 ttf otf eot mp3 mp4 wav ogg webm',
].flatMap((line) => line.split(' '));

/** Importing one of these runs nothing. */
export const ASSET_FILE = new RegExp(`\\.(?:${ASSET_EXTENSIONS.join('|')})$`, 'i');

/** Components that a bundler compiles, and that an import may name without their extension. */
export const COMPONENT_EXTENSIONS = ['.vue', '.svelte', '.astro'];
