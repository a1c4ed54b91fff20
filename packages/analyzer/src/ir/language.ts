// What the analysis asks of a language. All else works on the IR.
import type { Expansion } from './implied.js';
import type { Call, Expr, Fn, SourceFile } from './nodes.js';

/** Something from a package, or with no module a global. `name` is dotted, with "()" for a call's result. */
export interface AccessPath {
  module: string;
  name: string;
}

/** Looping over an object reads this accessor, and goes through what it gives. */
export const ITERATOR = '[[iterator]]';

/** Calling an instance calls this method of it. */
export const CALLED = '[[call]]';

/** Writes out what a built-in does, as calls and stores. */
export type Model = (expansion: Expansion, call: Call) => void;

/** What a method is called on. An "opaque" value cannot be seen into, and a "package" one was made by a package. */
export type Receiver = 'any' | 'list' | 'map' | 'emitter' | 'function' | 'package' | 'opaque';

/** A file that cannot be read gives an empty IR and the reason. */
export interface Extraction {
  file: SourceFile;
  error?: { offset: number; message: string };
}

export interface Language {
  name: string;
  /** A call's arguments in the order of a function's parameters, where they may be passed by name. */
  argumentsFor?(call: Call, fn: Fn): Expr[];
  /** Whether a method that is read from an object keeps that object. */
  bindsMethods?: boolean;
  /** Whether a file exports all that it names, and so what it imports too. */
  exportsEveryName?: boolean;
  /**
   * Messages speak of JavaScript. These replacements, in their order, make them speak of this language.
   * VARIABLE stands for the depth's variable.
   */
  rewordings?: [RegExp, string][];
  /** The one name of a package. */
  moduleName(specifier: string): string;
  memberOf(owner: AccessPath, name: string): AccessPath;
  functionModel(callee: AccessPath): Model | undefined;
  methodModel(receiver: Receiver, name: string): Model | undefined;
  /** Whether it comes with the language or its platform. */
  isBuiltin(path: AccessPath): boolean;
  /** Whether a call of this, or of a method of this name, only stores, prints or wraps what it is handed. */
  runsNothing(callee: AccessPath | string): boolean;
  /**
   * What a built-in method of this name does. A "reading" one only gives a result, and a "calling" one also calls
   * a function that it is handed. A "standard" one may do anything.
   */
  methodKind(name: string): 'reading' | 'calling' | 'standard' | undefined;
  /** Whether every built-in method of this name gives a text, a number or the like. */
  givesScalar?(method: string): boolean;
}
