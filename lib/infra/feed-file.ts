import { readFileSync } from 'node:fs';
import type { FeedFile } from '../adapters/aws/contract.js';
import { messageOf, UserError } from '../feed/errors.js';
import { loadSettings } from '../feed/settings/load.js';
import { resolveSettings } from '../feed/settings/resolve.js';
import type { Settings, SettingsInput } from '../feed/settings/schema.js';
import { readEntityTable } from '../read/entity-table.js';

export interface FeedSource {
  /**
   * The path of a settings file.
   * @default none
   */
  readonly config?: string;
  /**
   * Settings, laid over those of `config`. They are read at synth, so they cannot hold the CDK's tokens.
   * @default minute bars on the NYSE calendar, in a new bucket
   */
  readonly settings?: SettingsInput;
}

export const settingsOf = ({ config, settings }: FeedSource): Settings =>
  config ? loadSettings(config, settings) : resolveSettings(settings);

export function feedFileOf(source: FeedSource): FeedFile {
  const { entities, ...settings } = settingsOf(source);
  // The table's path is left out, so that two checkouts deploy the same assets.
  return { settings, table: entities ? readEntityTable(entities, readTable(entities)) : [] };
}

function readTable(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UserError(`entities: cannot read the entity table: ${messageOf(error)}`);
  }
}
