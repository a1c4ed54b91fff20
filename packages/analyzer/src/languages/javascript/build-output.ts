// From a path that a build writes, back to its source.
import path from 'node:path';
import { relativeInside } from '@subagent-doctrine/policy';
import type { Tsconfigs } from './tsconfigs.js';

const BUILD_FOLDER = /^\.?(?:dist|build|lib|out|output|esm|cjs)(?:[-_.]\w+)?$/;
const FORMAT_FOLDER = /^(?:esm?|es\d+|cjs|mjs|commonjs|umd|node|types|src)\//;
const OUTPUT_ENDING = /(?:\.(?:esm?|cjs|umd|min|modern|module))*(?:\.d)?\.[cm]?[jt]sx?$/;

/** The paths that `output` may be built from: first by what a tsconfig says, then by custom. */
export function* sourcesOf(output: string, root: string, tsconfigs: Tsconfigs): Generator<string> {
  const folders: string[] = [];
  for (let folder = output; relativeInside(root, folder); folder = path.dirname(folder)) folders.push(folder);

  for (const folder of folders) {
    for (const { outDir, sourceDirs } of tsconfigs.allIn(path.dirname(folder))) {
      if (outDir !== undefined) yield* mirrored(output, outDir, sourceDirs);
    }
  }
  for (const folder of folders.filter((one) => BUILD_FOLDER.test(path.basename(one)))) {
    // "lib" and "build" also hold sources, so a file that is missing there is not the one beside them.
    const names = path.basename(folder) === 'dist' ? ['src', 'source', 'lib', '.'] : ['src', 'source'];
    yield* mirrored(
      output,
      folder,
      names.map((name) => path.join(folder, '..', name)),
    );
  }
}

/** A bundler may add a folder or an ending for each module format. */
function mirrored(output: string, outDir: string, sourceDirs: string[]): string[] {
  const rest = relativeInside(outDir, output);
  if (rest === undefined) return [];
  const stem = rest.replace(OUTPUT_ENDING, '');
  const names = new Set([rest, stem, stem.replace(FORMAT_FOLDER, '')]);
  return sourceDirs.flatMap((folder) => [...names].map((name) => path.join(folder, name)));
}
