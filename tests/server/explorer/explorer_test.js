// One process, so that Chromium starts once.

import { test } from 'node:test';
import { runCompiled } from './runners.js';
import './browsing.js';
import './calling.js';
import './computing.js';
import './copying.js';
import './exact_json.js';
import './guarding.js';
import './holding.js';
import './typing.js';
import './watching.js';

test('the C++ that those tests copied compiles, and makes the same calls', runCompiled);
