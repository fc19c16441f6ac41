export type { SettingsInput } from '../feed/settings/schema.js';
export { Feedwatch, type FeedwatchProps } from './feedwatch.js';
export { FeedwatchStack } from './stack.js';
