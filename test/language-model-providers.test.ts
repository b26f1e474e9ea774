import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders } from 'node:http2'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import type { ConverseRequest } from '@aws-sdk/client-bedrock-runtime'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { LanguageModelError } from '../packages/core/ports/language-model.ts'
import { readSettings } from '../packages/core/settings.ts'
import { createLanguageModel } from '../packages/llm/language-model.ts'
import { llmSettings } from '../packages/llm/settings.ts'
import {
  type ChatResponder,
  respondWithError,
  respondWithJson,
  respondWithText,
  startChatServer,
  USAGE,
} from './testing/chat-server.ts'
import { findFreePort } from './testing/programs.ts'

const createRequest = () => ({
  instructions: 'Reply in JSON.',
  input: 'A question',
  schema: { type: 'object' },
  loadImages: vi.fn(async () => [{ label: 'Page 1:', jpeg: Uint8Array.of(1, 2, 3) }]),
})
const createModel = (settings: object, config?: object) => createLanguageModel(llmSettings.parse(settings), config)!

test('there is no model unless one is configured, and contradictory settings are rejected', () => {
  expect(createModel({ llmModel: 'some', llmKey: 'key' })).toBeUndefined()
  expect(() => createModel({ llmUrl: 'http://127.0.0.1:9/v1', llmBedrockModel: 'a.b' })).toThrow('not both')
  expect(() => createLanguageModel({ ...llmSettings.parse({}), mode: 'reason' })).toThrow('needs PINPAGE_LLM_URL')
  for (const url of ['localhost:11434', 'http://user:secret@127.0.0.1/v1'])
    expect(() => readSettings(llmSettings, { PINPAGE_LLM_URL: url })).toThrow(/^PINPAGE_LLM_URL is not valid/)
})

describe('an OpenAI-compatible server', () => {
  test('receives the model, the key, the schema and the images', async () => {
    const { url, requests, bodies } = await startChatServer(respondWithText('{}'))
    const model = createModel({ llmUrl: url, llmModel: 'large', llmKey: 'secret', llmOutputTokens: 99 })
    expect(await model.generate(createRequest())).toEqual({ text: '{}', isTruncated: false, usage: USAGE })
    expect(requests).toMatchObject([{ url: '/v1/chat/completions', headers: { authorization: 'Bearer secret' } }])
    const content = [
      { type: 'text', text: 'Page 1:' },
      { type: 'image_url', image_url: { url: 'data:image/jpeg;base64,AQID' } },
      { type: 'text', text: 'A question' },
    ]
    expect(bodies[0]).toEqual({
      model: 'large',
      messages: [
        { role: 'system', content: 'Reply in JSON.' },
        { role: 'user', content },
      ],
      max_tokens: 99,
      temperature: 0,
      response_format: {
        type: 'json_schema',
        json_schema: { name: 'reply', strict: true, schema: { type: 'object' } },
      },
    })
  })

  test("receives nothing from the SDK's own variables", async () => {
    onTestFinished(() => void vi.unstubAllEnvs())
    for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'private')
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-gateway: private')
    const { url, requests } = await startChatServer(respondWithText('{}'))
    await createModel({ llmUrl: url }).generate(createRequest())
    expect(requests[0]!.rawHeaders.join()).not.toMatch(/private|authorization/i)
  })

  test('is not sent a parameter again after it has rejected that', async () => {
    const { url, bodies } = await startChatServer((response, request) => {
      const message =
        (typeof request.messages[1]!.content !== 'string' && 'image_url is only supported by certain models.') ||
        ('max_tokens' in request && "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.") ||
        ('temperature' in request && "Unsupported value: 'temperature' does not support 0 with this model.") ||
        ('response_format' in request && "'response_format' of type 'json_schema' is not supported with this model.")
      return (message ? respondWithError(400, message) : respondWithText('{}'))(response, request)
    })
    const [model, request] = [createModel({ llmUrl: url }), createRequest()]
    await model.generate(request)
    await model.generate(request)
    expect([bodies.length, request.loadImages.mock.calls.length]).toEqual([6, 1])
    expect(Object.keys(bodies[5]!)).toEqual(['model', 'messages', 'max_completion_tokens'])
  })

  test('is asked again after one 429', async () => {
    const responders = [respondWithError(429, 'Slow down'), respondWithText('{}')]
    const { url } = await startChatServer((...exchange) => responders.shift()!(...exchange))
    expect(await createModel({ llmUrl: url }).generate(createRequest())).toMatchObject({ text: '{}' })
  })

  test.each<[string, ChatResponder, RegExp, number]>([
    ['a 401', respondWithError(401, 'Incorrect key: private'), /HTTP 401\. Check its credentials\.$/, 1],
    ['a repeated 429', respondWithError(429, 'private'), /HTTP 429\. Its rate limit/, 2],
    ['a repeated 503', respondWithError(503, 'private'), /HTTP 503\.$/, 2],
    ['a rejection that persists', respondWithError(400, 'private temperature'), /HTTP 400/, 2],
    ['a redirect', respondWithJson(307, {}, { location: '/elsewhere' }), /HTTP 307\.$/, 1],
  ])('fails on %s, without its message', async (_, respond, message, requestCount) => {
    const { url, requests } = await startChatServer(respond)
    const error = await createModel({ llmUrl: url })
      .generate(createRequest())
      .catch((reason) => reason)
    expect(error).toBeInstanceOf(LanguageModelError)
    expect(error.message).toMatch(message)
    expect(error.message).not.toContain('private')
    expect(requests).toHaveLength(requestCount)
  })

  test.each<[string, ChatResponder]>([
    ['no response', () => undefined],
    ['a stalled body', (response) => response.writeHead(200, { 'content-type': 'application/json' }).write('{')],
    ['a long Retry-After', respondWithError(429, 'Slow down', { 'retry-after-ms': '50000' })],
  ])('times out on %s', async (_, respond) => {
    const { url } = await startChatServer(respond)
    await expect(createModel({ llmUrl: url, llmSeconds: 0.2 }).generate(createRequest())).rejects.toThrow(
      new LanguageModelError('The language model timed out after 0.2 s.'),
    )
  })

  test.each<[string, ChatResponder]>([
    ['HTML', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>')],
    ['invalid JSON', (response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{')],
    ['other JSON', respondWithJson(200, { choices: null })],
  ])('yields no text from %s', async (_, respond) => {
    const { url } = await startChatServer(respond)
    expect(await createModel({ llmUrl: url }).generate(createRequest())).toEqual({ text: '', isTruncated: false })
  })

  test('fails if it is not running', async () => {
    const model = createModel({ llmUrl: `http://127.0.0.1:${await findFreePort()}/v1` })
    await expect(model.generate(createRequest())).rejects.toThrow("couldn't be reached")
  })

  test("rejects with the caller's reason when that aborts", async () => {
    const controller = new AbortController()
    const { url } = await startChatServer(() => controller.abort('cancelled'))
    await expect(createModel({ llmUrl: url }).generate(createRequest(), controller)).rejects.toBe('cancelled')
  })
})

describe('Bedrock', () => {
  /** The Converse API over HTTP/2, as its SDK calls it. `getError` returns a status, a type and a message. */
  async function startBedrock(getError: (body: ConverseRequest) => [number, string, string] | undefined) {
    const requests: { headers: IncomingHttpHeaders; body: ConverseRequest }[] = []
    const server = createServer(async (request, response) => {
      const body = (await json(request)) as ConverseRequest
      requests.push({ headers: request.headers, body })
      const [status = 200, type, message] = getError(body) ?? []
      const content = [{ reasoningContent: { reasoningText: { text: 'Thinking' } } }, { text: '{}' }]
      const reply = { output: { message: { role: 'assistant', content } }, stopReason: 'end_turn', usage: USAGE }
      response.writeHead(status, { 'content-type': 'application/json', ...(type && { 'x-amzn-errortype': type }) })
      response.end(JSON.stringify(type ? { message } : reply))
    }).listen(0, '127.0.0.1')
    await once(server, 'listening')
    onTestFinished(() => void server.close())
    const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
    return { requests, model: createModel({ llmBedrockModel: 'us.amazon.nova-pro-v1:0' }, { endpoint }) }
  }

  test('receives a signed request with the images', async () => {
    const { model, requests } = await startBedrock(() => undefined)
    expect(await model.generate(createRequest())).toEqual({ text: '{}', isTruncated: false, usage: USAGE })
    const [{ headers, body }] = requests as [(typeof requests)[number]]
    expect(headers[':path']).toBe('/model/us.amazon.nova-pro-v1%3A0/converse')
    expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 .*\/bedrock\/aws4_request/)
    const content = [
      { text: 'Page 1:' },
      { image: { format: 'jpeg', source: { bytes: 'AQID' } } },
      { text: 'A question' },
    ]
    expect(body).toEqual({
      system: [{ text: 'Reply in JSON.' }],
      messages: [{ role: 'user', content }],
      inferenceConfig: { maxTokens: 4096, temperature: 0 },
    })
  })

  test('receives one plain message if the model accepts neither images nor a system prompt', async () => {
    const { model, requests } = await startBedrock(({ system, messages }) => {
      if (system) return [400, 'ValidationException', "This model doesn't support system messages."]
      const hasImage = messages![0]!.content!.some(({ image }) => image)
      return hasImage ? [400, 'ValidationException', "This model doesn't support the image content block."] : undefined
    })
    await model.generate(createRequest())
    expect(requests.at(-1)!.body.messages![0]!.content).toEqual([{ text: 'Reply in JSON.' }, { text: 'A question' }])
  })

  test('fails after a second throttling error', async () => {
    const { model, requests } = await startBedrock(() => [429, 'ThrottlingException', 'Too many requests'])
    await expect(model.generate(createRequest())).rejects.toThrow('HTTP 429')
    expect(requests).toHaveLength(2)
  })
})
