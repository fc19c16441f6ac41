import { createHmac } from 'node:crypto';
import { SECOND } from '../feed/time.js';
import type { Service } from './service.js';

const BASE64_KEY = 'whsec_';

/** The alert's own JSON, signed as the Standard Webhooks specification says, so that its libraries can verify it. */
export const webhook: Service = {
  needsKey: true,
  mistakeIn: (key) =>
    key.startsWith(BASE64_KEY) && !/^whsec_[\w+/-]{8,}={0,2}$/.test(key)
      ? `what follows ${BASE64_KEY} must be base64`
      : undefined,
  request: (message, { key, now }) => ({
    body: message,
    headersFor(text) {
      const secret = key.startsWith(BASE64_KEY) ? Buffer.from(key.slice(BASE64_KEY.length), 'base64') : key;
      // A full stop separates the parts that are signed.
      const id = message.id.replace(/[^\w:-]/g, '_');
      const timestamp = String(Math.floor(now / SECOND));
      const signature = createHmac('sha256', secret).update(`${id}.${timestamp}.${text}`).digest('base64');
      return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
    },
  }),
};
