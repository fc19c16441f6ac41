import { describe, expect, it } from 'vitest';
import { uploadsIn } from '../../lib/adapters/aws/events.js';
import { byPrecedence } from '../../lib/records/batch.js';

const TIME = '2024-03-04T14:31:05.000Z';
const direct = (object, eventName = 'ObjectCreated:Put') =>
  JSON.stringify({
    Records: [{ eventVersion: '2.5', eventName, eventTime: TIME, s3: { bucket: { name: 'b' }, object } }],
  });
const one = (object) => uploadsIn(direct({ key: 'k', eTag: 'e', sequencer: '0A', ...object }))[0];

describe('events', () => {
  it.each([
    ['bars/a+b.csv', 'bars/a b.csv'],
    ['bars/a%2Bb%3D%26.csv', 'bars/a+b=&.csv'],
    ['bars/%C3%A9%25.csv', 'bars/é%.csv'],
    ['bars/100%.csv', 'bars/100%.csv'],
  ])('decodes the key %s', (key, decoded) => expect(one({ key }).key).toBe(decoded));

  it('reads the same upload from S3, from an SNS envelope and from EventBridge, whose keys are not encoded', () => {
    const body = direct({ key: 'a%2Bb.csv', size: 9, eTag: 'e', versionId: 'v', sequencer: '0A' });
    const object = { key: 'a+b.csv', size: 9, etag: 'e', 'version-id': 'v', sequencer: '0A' };
    const bridged = { 'detail-type': 'Object Created', time: TIME, detail: { bucket: { name: 'b' }, object } };
    expect(uploadsIn(body)).toMatchObject([{ bucket: 'b', key: 'a+b.csv', bytes: 9, versionId: 'v' }]);
    expect(uploadsIn(JSON.stringify({ Type: 'Notification', Message: body }))).toEqual(uploadsIn(body));
    expect(uploadsIn(JSON.stringify(bridged))).toEqual(uploadsIn(body));
  });

  it('passes over test events and deletions, and fails on anything else', () => {
    expect(uploadsIn('{"Service":"Amazon S3","Event":"s3:TestEvent"}')).toEqual([]);
    expect(uploadsIn(direct({ key: 'k' }, 'ObjectRemoved:Delete'))).toEqual([]);
    expect(() => uploadsIn('{"hello":1}')).toThrow('not an S3 event');
  });

  it('tells a repeated event from another upload of the key', () => {
    const ids = [{}, {}, { eTag: 'f' }, { versionId: 'v' }, { sequencer: '0B' }].map(
      (change) => one(change).delivery[0],
    );
    expect(ids[1]).toBe(ids[0]);
    expect(new Set(ids).size).toBe(4);
  });

  it('orders uploads of one key in one instant by their sequencers, whatever their lengths', () => {
    expect(byPrecedence(one({ sequencer: 'FF' }).delivery, one({ sequencer: '100' }).delivery)).toBeLessThan(0);
  });
});
