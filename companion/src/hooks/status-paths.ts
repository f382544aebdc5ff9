// Tells the mod where the statusline's files are. It runs once for a session, and again when the session changes folder.
import { quietHook } from '../base/hook-io.ts';
import { statusPathsFor } from '../session/statusline/files.ts';

void quietHook((input) => JSON.stringify(statusPathsFor(input)));
