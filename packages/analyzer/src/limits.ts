// Every bound of the analysis. docs/limits.md says what happens past each, and a test keeps the two in step.

export const MAX_FILE_BYTES = 5 * 1024 * 1024;

/** Bytes of a file with no extension that are searched for its interpreter. */
export const MAX_FIRST_LINE = 256;

/** Expressions and statements inside each other. */
export const MAX_NESTING = 500;

/** Helpers inside each other that are known to do nothing but give a result. */
export const MAX_IDLE_DEPTH = 5;

/** Calls in all the copies of one function. */
export const MAX_COPIED_CALLS = 400;

/** The same for the copies of all functions. */
export const MAX_ALL_COPIED_CALLS = 3000;

/** Copies of one function that one call leads to. */
export const MAX_COPIES_PER_CALL = 16;

/** Active tokens in one variable. */
export const MAX_ACTIVE_TOKENS = 5000;

/** Times that an active token gets into a variable, before the solver gives up on being exact. */
export const MAX_ACTIVE_MOVES = 400_000;

/** The same, before it follows them no further. */
export const MAX_ALL_MOVES = 800_000;

/** Active objects and lists in all, and as many instances that only hold something active. */
export const MAX_ACTIVE_OBJECTS = 500;

/** Active objects and lists in one variable. */
export const MAX_HOLDERS = 8;

/** Passive tokens that one variable tells apart. */
export const MAX_PASSIVE_TOKENS = 4;

/** Steps in the name of something from a package. */
export const MAX_ACCESS_PATH = 6;

/** Arguments that `bind` adds to a call, when a bound function is bound again. */
export const MAX_BOUND_ARGUMENTS = 4;

/** Objects and lists inside each other that are searched for a handler. */
export const MAX_HANDLER_NESTING = 4;

/** Calls inside each other whose result is computed for their own arguments. */
export const MAX_CALL_DEPTH = 8;

/** Moves from a function to the functions that supply its values. */
export const MAX_HOPS = 12;

/** The same, for a test on the level. */
export const MAX_LEVEL_HOPS = 1;

/** Steps to compute what one call returns, or what one other function supplies. */
export const MAX_EXCURSION_STEPS = 300;

/** The same, for a task's text, and while looking for the callers that matter. */
export const MAX_QUICK_STEPS = 80;

/** The same, for a list of tools. */
export const MAX_TOOL_STEPS = 5000;

/** Variables and operations that a value is computed through, one after the other. */
export const MAX_VALUE_DEPTH = 400;

/** Properties inside a parameter through which a caller may supply a name. */
export const MAX_SUPPLIED_PATH = 3;

/** Callers, and their values, that stand for a parameter of a function that is not being summarised. */
export const MAX_SUPPLIERS = 24;

/** Objects that are spread into the one that a property is read from. */
export const MAX_SPREADS = 40;

/** Possible values of one expression. */
export const MAX_VALUES = 500;

/** Ways to spell one text, and its length, before its parts are kept apart. */
export const MAX_SPELLINGS = 24;
export const MAX_TEXT_LENGTH = 200_000;

/** Values that are searched in what one spawn is handed, and how deep they lie. */
export const MAX_PAYLOAD_VALUES = 2000;
export const MAX_PAYLOAD_DEPTH = 16;

/** The same, in each argument that a caller passes towards it. */
export const MAX_SUPPLIED_VALUES = 24;

/** Wrappers that pass one argument on, and their calls in all. */
export const MAX_WRAPPERS = 40;
export const MAX_WRAPPER_CALLS = 20_000;

/** Shells, functions and substitutions inside each other in one command line. */
export const MAX_SHELLS = 12;

/** Calls between a spawn and the code that filters its tools, prompts it or looks its child up. */
export const MAX_NEARBY_CALLS = 3;

/** Helpers that call each other to reach a guard. */
export const MAX_GUARD_HELPERS = 3;

/** Steps to find how often a call runs, calls between an announcement and a leaf, and visits to count the leaves. */
export const MAX_COUNT_STEPS = 500;
export const MAX_LEAF_DEPTH = 300;
export const MAX_LEAF_VISITS = 20_000;
