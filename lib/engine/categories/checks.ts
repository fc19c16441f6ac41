import type { Feed } from '../../feed/feed.js';
import { Tuning } from '../adaptive/tuning.js';
import type { Check } from '../entity/check.js';
import { CategoryCounter, watchedCategories } from './counter.js';
import { GroupedCheck } from './grouped.js';

/** The shard's part in watching categories. It is the same under every detector. */
export const categoryChecks = (feed: Feed): Check[] => [
  ...watchedCategories(feed).map((field) => new CategoryCounter(field)),
  ...feed.fields.flatMap((field) =>
    field.groupBy ? new GroupedCheck(new Tuning(feed), field, feed.field(field.groupBy)) : [],
  ),
];
