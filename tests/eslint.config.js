import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['web/vendor/', '**/node_modules/'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['web/**', 'tests/browser/**'], languageOptions: { globals: globals.browser } },
  { files: ['tests/**'], languageOptions: { globals: globals.node } },
  // The versions of the syntax hold the runner to the oldest Node.js that each part must run on.
  {
    files: ['daemon/**'],
    languageOptions: { ecmaVersion: 2015, sourceType: 'commonjs', globals: globals.node },
    rules: { 'no-unused-vars': ['error', { caughtErrorsIgnorePattern: '^ignored$' }] },
  },
  {
    files: [
      'daemon/runtimes/node/{{read,write,copy,gzip,metadata}/**,content.js,lanes.js,output.js,flow/patterns/async.js}',
    ],
    languageOptions: { ecmaVersion: 2017 },
  },
  {
    files: ['daemon/runtimes/{bun,deno}/**'],
    languageOptions: { ecmaVersion: 2022, globals: { Bun: 'readonly', Deno: 'readonly' } },
  },
];
