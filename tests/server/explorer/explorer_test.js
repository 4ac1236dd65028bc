// One process, so that Chromium starts once.

import './browsing.js';
import './calling.js';
import './copying.js';
import './exact_json.js';
import './guarding.js';
import './typing.js';
import './watching.js';
