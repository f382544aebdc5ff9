// Loaded before the Action, so that a test need not sit through its waits.
const timers = require('node:timers/promises');

const sleep = timers.setTimeout;
timers.setTimeout = (milliseconds, ...rest) => sleep(milliseconds / 1000, ...rest);
require('node:module').syncBuiltinESMExports();
