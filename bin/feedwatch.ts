#!/usr/bin/env node
import { CommanderError } from 'commander';
import { program } from '../lib/cli/program.js';
import { UserError } from '../lib/feed/errors.js';

const COULD_NOT_RUN = 2;

// The SDK's notice that its later releases need a later Node would bury a command's own messages.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

try {
  await program().parseAsync();
} catch (error) {
  // Commander has printed its own message, or the help.
  if (!(error instanceof CommanderError)) console.error(error instanceof UserError ? error.message : error);
  if (!(error instanceof CommanderError && error.exitCode === 0)) process.exitCode = COULD_NOT_RUN;
}
