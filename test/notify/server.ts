import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** Stands in for a destination on this machine. It gives `answers` in turn, and then 200. `null` is no answer at all. */
export async function loopbackServer(answers = []) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    posts.push({ message: JSON.parse(body), body, headers: request.headers });
    const answer = answers.length > 0 ? answers.shift() : [200, 'ok'];
    if (answer) response.writeHead(answer[0], answer[2]).end(answer[1]);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { posts, url: `http://127.0.0.1:${server.address().port}/services/hush`, close };
}
