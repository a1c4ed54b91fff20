// Asks the compiler which errors the edits have added.
import path from 'node:path';
import { kitSpecifier } from '@subagent-doctrine/edits';
import { groupBy } from '@subagent-doctrine/policy';
import { ts, type Project } from 'ts-morph';
import type { Scope } from './scope.js';
import { loadTypeProject } from './type-project.js';
import { findTsconfig } from './tsconfig.js';

/** Offsets are those of the file before any edit. */
export interface AddedError {
  file: string;
  message: string;
  /** The code that is reported, then each node around it, without the file itself. */
  spans: { start: number; end: number }[];
}

/** These say only that the host's types are not installed. */
const NO_HOST_TYPES = /^Cannot find (?:name|namespace) '(?:process|require|NodeJS|Deno)'/;

/** Stands in for a kit that is not installed yet. */
const KIT_TYPES = {
  'runtime-asserts': `declare module '@subagent-doctrine/runtime-asserts' {
    export function currentDepth(): number;
    export function nextDepth(): number;
    export function withNextDepth<T>(start: (depth: number) => T): T;
    export function subagentEnv(base?: object, options?: { allow?: string[] }): any;
  }`,
  'adapters/ai': `declare module '@subagent-doctrine/adapters/*' {
    export function withDoctrine<T>(given?: T): T;
  }`,
};

export function addedErrors(files: string[], scope: Scope): AddedError[] {
  const { revisions } = scope;
  return [...groupBy(files, (file) => findTsconfig(path.dirname(file)))].flatMap(([tsconfig, own]) => {
    const project = loadTypeProject(own, tsconfig, scope);
    for (const [part, text] of Object.entries(KIT_TYPES)) {
      const [file] = own;
      if (kitSpecifier(file, part).missingPackage) project.createSourceFile(`${file}.${part}.d.ts`, text);
    }
    const originalOffset = (file: string, offset: number): number => revisions.originalOffset(file, offset);
    const after = own.flatMap((file) => errorsIn(project, file, originalOffset));
    if (after.length === 0) return [];

    for (const file of revisions.files)
      if (project.getSourceFile(file)) project.createSourceFile(file, revisions.originalOf(file), { overwrite: true });
    const failing = [...new Set(after.map(({ file }) => file))];
    const before = new Set(failing.flatMap((file) => errorsIn(project, file, (_, at) => at)).map(({ key }) => key));
    return after.filter(({ key }) => !before.has(key));
  });
}

/** An error's key leaves out its words, which may spell a type that has since gained the depth. */
function errorsIn(
  project: Project,
  file: string,
  originalOffset: (file: string, offset: number) => number,
): (AddedError & { key: string })[] {
  const program = project.getProgram().compilerObject;
  const source = program.getSourceFile(file);
  if (!source) return [];
  const diagnostics = [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)];
  return diagnostics.flatMap(({ code, category, messageText, start = 0, length = 0 }) => {
    const [words = ''] = ts.flattenDiagnosticMessageText(messageText, '\n').split('\n');
    if (category !== ts.DiagnosticCategory.Error || NO_HOST_TYPES.test(words)) return [];
    const around: ts.Node[] = [];
    const holds = (node: ts.Node): ts.Node | undefined => (node.pos <= start && start < node.end ? node : undefined);
    for (let node = source.forEachChild(holds); node; node = node.forEachChild(holds)) around.unshift(node);
    const spans = [[start, start + length] as const, ...around.map((node) => [node.getStart(), node.end] as const)].map(
      ([from, to]) => ({ start: originalOffset(file, from), end: originalOffset(file, to) }),
    );
    // A module that was imported before and is not installed needs no second look.
    const isOldImport = around[0] && ts.isStringLiteral(around[0]) && around.some(ts.isImportDeclaration);
    if (isOldImport && spans.every((span) => span.start < span.end)) return [];
    return { file, message: `TS${code}: ${words}`, spans, key: [file, code, originalOffset(file, start)].join() };
  });
}
