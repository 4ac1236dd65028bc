// One process, so that Chromium starts once.

import { before, test } from 'node:test';
import { runCompiled } from './runners.js';

const MODULES = ['browsing', 'calling', 'computing', 'copying', 'exact_json', 'guarding', 'holding',
  'typing', 'watching'];

async function declareTests() {
  for (const name of MODULES) await import(`./${name}.js`);
  test('the C++ that those tests copied compiles, and makes the same calls', runCompiled);
}

// The run would end if it ran out of tests while a module was still starting its server.
const declared = Promise.resolve().then(declareTests);
before(() => declared);
