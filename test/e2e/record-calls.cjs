// Preloaded into each Lambda and command, this appends every HTTP request that it makes to a file.
const { appendFileSync } = require('node:fs');
const { ClientRequest } = require('node:http');

const { AWS_LAMBDA_FUNCTION_NAME, FEEDWATCH_TEST_POLICY, FEEDWATCH_TEST_CALLS } = process.env;
const caller = AWS_LAMBDA_FUNCTION_NAME ?? FEEDWATCH_TEST_POLICY;
const { end } = ClientRequest.prototype;

if (caller) {
  ClientRequest.prototype.end = function (body, ...rest) {
    const service = /\/([\w-]+)\/aws4_request/.exec(this.getHeader('authorization'))?.[1];
    // Items are large, and only their keys matter.
    const text =
      service === 's3'
        ? ''
        : Buffer.from(body ?? '')
            .toString()
            .replace(/"B":"[^"]*"/g, '"B":""');
    const call = {
      caller,
      service,
      method: this.method,
      path: this.path,
      target: this.getHeader('x-amz-target'),
      body: text,
    };
    appendFileSync(FEEDWATCH_TEST_CALLS, `${JSON.stringify(call)}\n`);
    return end.call(this, body, ...rest);
  };
}
