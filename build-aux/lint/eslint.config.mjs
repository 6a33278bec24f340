// SPDX-License-Identifier: LGPL-2.1-or-later

import js from '@eslint/js';

const GJS_GLOBALS = [
    'ARGV', 'TextDecoder', 'TextEncoder', 'clearInterval', 'clearTimeout', 'console', 'imports',
    'log', 'logError', 'print', 'printerr', 'setInterval', 'setTimeout',
];

export default [
    js.configs.recommended,
    {
        languageOptions: {
            ecmaVersion: 2022,
            globals: Object.fromEntries(GJS_GLOBALS.map(name => [name, 'readonly'])),
        },
        rules: {
            'eqeqeq': 'error',
            'indent': ['error', 4, {ignoredNodes: ['CallExpression > ClassExpression']}],
            'max-len': ['error', 100],
            'no-unused-vars': ['error', {argsIgnorePattern: '^_', varsIgnorePattern: '^_'}],
            'no-var': 'error',
            'prefer-const': 'error',
            'quotes': ['error', 'single', {avoidEscape: true}],
            'semi': 'error',
        },
    },
    {
        // GJS loads overrides as scripts.
        files: ['src/bindings/js/overrides/**/*.js'],
        languageOptions: {sourceType: 'script'},
    },
];
