import { createRequire } from 'node:module';

// Both are loaded on first use, so that a feed without such rules does not wait for them. Settings are resolved
// synchronously, hence `require`, written out so that the bundler sees it. Unbundled, a module has to make its own.

export const cel = (): typeof import('@marcbachmann/cel-js') =>
  typeof require === 'function'
    ? require('@marcbachmann/cel-js')
    : createRequire(import.meta.url)('@marcbachmann/cel-js');

const re2 = (): typeof import('re2js') =>
  typeof require === 'function' ? require('re2js') : createRequire(import.meta.url)('re2js');

/** RE2 never backtracks, so matching takes time in proportion to the cell's length, whatever the pattern. */
export const compilePattern = (pattern: string) => re2().RE2JS.compile(pattern);
