import { getInlineLimit } from '../packages/api/textract/limits.ts'

/** Lambda rejects a request over 6 MB with an error that Textract's SDKs can't parse, so the CDN rejects it first. */
export function createTextractLimit(uploadMegabytes: number): aws.cloudfront.Function {
  const { maxBodyBytes, message } = getInlineLimit(uploadMegabytes)
  const type = 'DocumentTooLargeException'
  const response = {
    statusCode: 400,
    headers: { 'content-type': { value: 'application/x-amz-json-1.1' }, 'x-amzn-errortype': { value: type } },
    body: JSON.stringify({ __type: type, Message: message, Code: 'too_large' }),
  }
  return new aws.cloudfront.Function('TextractLimit', {
    runtime: 'cloudfront-js-2.0',
    code: `function handler(event) {
  var length = event.request.headers['content-length'];
  return length && Number(length.value) > ${maxBodyBytes} ? ${JSON.stringify(response)} : event.request;
}`,
  })
}
