export { createNodeResolver, importX } from 'eslint-plugin-import-x';
