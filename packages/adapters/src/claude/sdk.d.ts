// Stands in for the SDK while this package compiles, since the SDK is too large for the default install.
// The published declarations import the real one, and `npm run test:claude` checks them against it.
export interface Options {
  cwd?: string;
  env?: Record<string, string | undefined>;
  allowedTools?: string[];
  plugins?: { path: string }[];
  settings?: string | { autoMemoryDirectory?: string };
  agents?: Record<string, { prompt: string }>;
  hooks?: Partial<Record<string, object[]>>;
}
