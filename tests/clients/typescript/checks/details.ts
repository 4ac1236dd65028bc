import { type Checks, failure, same } from './expect.js';
import { BynameError, connect } from './hooks_server.js';

export const checks: Checks = {
  async 'an error has its details'(address) {
    const error = await failure(BynameError, connect(address).hooks.Db.fail({ code: 19 }));
    same(error.details, [{ type: 'sql.SqlInfo', value: { code: 19, table: 'users' } },
      { type: 'sql.Hint', value: { text: 'try again' } }]);
  },
};
