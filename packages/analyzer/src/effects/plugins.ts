// What a child runs when it loads the project again: its own program, or the plugins and hooks of its host.
import path from 'node:path';
import type { Activation } from '../graph/tokens.js';
import type { Call, Fn, SourceFile } from '../ir/nodes.js';
import { isObject, stringsIn } from '../languages/javascript/json-file.js';
import { cached } from '../maps.js';
import type { Framework, Host } from '../models/frameworks/framework.js';
import type { Evaluator } from '../values/evaluator.js';
import { functionsIn } from '../values/slots.js';
import type { Value } from '../values/values.js';
import { View } from '../values/view.js';
import { hookScripts } from './claude-hooks.js';
import type { ToolIndex } from './tool-index.js';
import { toolsIn } from './tools.js';
import { importsOf } from './uses.js';

export class Plugins {
  readonly #entries = new Map<Framework, Map<string | undefined, Activation[]>>();

  constructor(
    private readonly ev: Evaluator,
    private readonly tools: ToolIndex,
  ) {}

  /** What a host's child runs of the package that holds a call. */
  of(framework: Framework, call: Call): Activation[] {
    const { host } = framework;
    if (!host?.isPlugin) return host ? hookScripts(this.ev, call) : [];
    const folder = this.#manifest(call.file).folder;
    const byPackage = cached(this.#entries, framework, () => new Map<string | undefined, Activation[]>());
    return cached(byPackage, folder, () => {
      const files = this.ev.graph.files.filter((each) => this.#manifest(each).folder === folder);
      return files.flatMap((each) => this.#entriesIn(each, framework, host));
    });
  }

  /** The top levels of a package's commands, or of the one with this name. */
  commands(file: SourceFile, name?: string): Activation[] {
    const { value, folder = '' } = this.#manifest(file);
    const { bin, name: own } = isObject(value) ? value : {};
    const bins = isObject(bin) ? bin : { [path.basename(stringsIn(own)[0] ?? '')]: bin };
    const targets = stringsIn(name === undefined ? Object.values(bins) : bins[name]);
    return this.#files(folder, targets).map((each) => this.ev.graph.top(each));
  }

  #manifest({ name }: SourceFile): { value: unknown; folder?: string } {
    return this.ev.graph.codebase.resolver.settings.nearest(name, 'package.json');
  }

  #files(folder: string, targets: string[]): SourceFile[] {
    const { resolver, files } = this.ev.graph.codebase;
    return targets.flatMap((target) => files.get(resolver.fileAt(path.join(folder, target)) ?? '') ?? []);
  }

  #isListed(file: SourceFile, { folder: home, manifest }: Host): boolean {
    const { value, folder = '' } = this.#manifest(file);
    const fields = Object.entries(isObject(value) ? value : {}).filter(([key]) => manifest?.test(key));
    const targets = fields.flatMap(([, field]) =>
      isObject(field) ? stringsIn([field.extensions, field.tools].flat()) : [],
    );
    return (
      home?.test(file.name) === true ||
      this.#files(folder, targets).includes(file) ||
      targets.some((target) => path.join(folder, target, '.') === path.dirname(file.name))
    );
  }

  #entriesIn(file: SourceFile, framework: Framework, host: Host): Activation[] {
    const { ev } = this;
    const { graph } = ev;
    const isListed = this.#isListed(file, host);
    if (!isListed && !importsOf(file, framework)) return [];
    return [...graph.pointsTo.modules.exportsOf(file).named].flatMap(([name, binding]) => {
      const values = ev.held(binding);
      const functions = functionsIn(ev, values);
      if (functions.length === 0) return isListed ? this.#hold(values, toolName(file, name)) : [];
      if (!isListed && functions.some(({ fn }) => isCalled(ev, fn))) return [];
      const returned = View.returnedBy(ev, functions);
      if (!host.isPlugin?.(name, returned)) return [];
      const shared = host.shared?.(returned);
      return shared ? shared.flatMap(({ values }) => this.#hold(values)) : [graph.top(file), ...functions];
    });
  }

  #hold(given: Value[], fallback?: string): Activation[] {
    const { handlers } = toolsIn(this.ev, given);
    for (const [{ fn }, name] of handlers) if ((name ?? fallback) !== undefined) this.tools.add(fn, name ?? fallback);
    return [...handlers.keys()];
  }
}

/** A tool in a file of its own is named after the file. */
function toolName({ name }: SourceFile, exported: string): string {
  return path.parse(name).name + (exported === 'default' ? '' : `_${exported}`);
}

const isCalled = (ev: Evaluator, fn: Fn): boolean =>
  ev.graph.activationsOf(fn).some((each) => ev.frames.callersOf(each).some(({ args }) => args));
