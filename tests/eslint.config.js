import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['web/vendor/', '**/node_modules/'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['web/**', 'tests/browser/**'], languageOptions: { globals: globals.browser } },
  { files: ['tests/**'], languageOptions: { globals: globals.node } },
];
