import type { AlertJson } from '../report/alerts.js';

export interface Request {
  body: object;
  /** Headers that depend on the exact text of the body. */
  headersFor?(text: string): Record<string, string>;
}

/** One kind of destination. */
export interface Service {
  /** Without one, the settings must give a URL. */
  url?: string;
  needsKey?: boolean;
  /** What is wrong with a key, if anything. It must not repeat the key. */
  mistakeIn?(key: string): string | undefined;
  /** Set if digests would be noise there. */
  incidentsOnly?: boolean;
  /** The milliseconds to leave between two messages. */
  pace?: number;
  request(message: AlertJson, context: { key: string; now: number }): Request;
}
