// `./dev lint` runs this from the project's root, so patterns start there.
import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['tests/**'], languageOptions: { globals: globals.node } },
  { ignores: ['tests/**'], languageOptions: { globals: globals.browser } },
];
