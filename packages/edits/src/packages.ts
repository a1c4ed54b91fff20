// What is installed around an edited file.
import fs from 'node:fs';
import path from 'node:path';
import { decodeText, findUp } from '@subagent-doctrine/policy';

const SCOPE = '@subagent-doctrine';
/** The whole kit has the plugin's name, with the other packages as its subpaths. */
const WHOLE_KIT = 'eslint-plugin-subagent-doctrine';

interface Manifest {
  type?: string;
  version?: string;
  exports?: Record<string, unknown>;
  dependencies?: Partial<Record<string, string>>;
  devDependencies?: Partial<Record<string, string>>;
}

function nearestManifest(file: string, name: string): Manifest | undefined {
  const folder = findUp(path.dirname(file), (each) => fs.existsSync(path.join(each, name)));
  if (folder === undefined) return undefined;
  try {
    return JSON.parse(decodeText(fs.readFileSync(path.join(folder, name)))) as Manifest;
  } catch {
    return {};
  }
}

const installed = (file: string, name: string): Manifest | undefined =>
  nearestManifest(file, `node_modules/${name}/package.json`);

/** As it is installed, or else as the file's package asks for it. Where neither says, it may be the newest. */
export function majorVersionOf(file: string, name: string): number {
  const { dependencies, devDependencies } = nearestManifest(file, 'package.json') ?? {};
  const version = installed(file, name)?.version ?? dependencies?.[name] ?? devDependencies?.[name];
  return Number(/^[\^~]?(\d+)\./.exec(`${version ?? ''}.`)?.[1] ?? Infinity);
}

export const isInModulePackage = (file: string): boolean => nearestManifest(file, 'package.json')?.type === 'module';

/** How a file imports a part of the kit, such as "runtime-asserts" or "adapters/ai". */
export function kitSpecifier(file: string, part: string): { specifier: string; missingPackage?: string } {
  const name = `${SCOPE}/${part.replace(/\/.*/, '')}`;
  if (installed(file, name)) return { specifier: `${SCOPE}/${part}` };
  if (installed(file, WHOLE_KIT)?.exports?.[`./${part}`]) return { specifier: `${WHOLE_KIT}/${part}` };
  return { specifier: `${SCOPE}/${part}`, missingPackage: name };
}

export const namesKitPart = (specifier: string, part: string): boolean =>
  specifier === `${SCOPE}/${part}` || specifier === `${WHOLE_KIT}/${part}`;
