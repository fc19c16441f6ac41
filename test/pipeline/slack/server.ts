import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** Stands in for Slack on this machine. It gives `answers` in turn, and then 200. */
export async function slackServer(answers = []) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ message: await json(request).catch(() => undefined), at: performance.now() });
    const [status, body, headers] = answers.shift() ?? [200, 'ok'];
    response.writeHead(status, headers).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { posts, url: `http://127.0.0.1:${server.address().port}/services/hush`, close: () => server.close() };
}
