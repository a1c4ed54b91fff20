// Writes schema.json from the built src/schema.ts. Usage: node scripts/write-schema.mjs [FILE]
import fs from 'node:fs';
import { toJsonSchema } from '@valibot/to-json-schema';
import { configSchema } from '../dist/schema.js';

const { $schema, ...rest } = toJsonSchema(configSchema);
const schema = { $schema, title: 'subagent-doctrine.json', allowComments: true, allowTrailingCommas: true, ...rest };
fs.writeFileSync(process.argv[2] ?? new URL('../schema.json', import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
