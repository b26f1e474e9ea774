import { describe, expect, test } from 'vitest'
import { type Exchange, startServer, startTestServer } from '../../test/testing/loopback.ts'
import { PinpageError } from '../core/errors.ts'
import { encodePayload } from '../remote/payload.ts'
import { createCallHandler } from './call-handler.ts'
import { createLambdaTransport } from './lambda-transport.ts'
import { createSageMakerEncoders } from './sagemaker-encoders.ts'

const UNAVAILABLE = { code: 'encoders_unavailable', retryable: true }
const input = { question: 'Who?' }

type ErrorResponse = [status: number, type: string, body?: object]

function sendError({ response }: Exchange, [status, type, body = {}]: ErrorResponse) {
  response.writeHead(status, { 'x-amzn-errortype': type }).end(JSON.stringify(body))
}

describe('the SageMaker client', () => {
  const createInfo = (minilm: string) => ({
    device: 'gpu',
    recipes: { minilm, multilingual: '', siglip: '', smolvlm: '', pix2struct: '' },
  })
  const sendResult = ({ response }: Exchange, minilm = 'one') =>
    response.end(encodePayload({ facts: createInfo(minilm), result: Float32Array.of(7) }))
  const createContainerError = (code: string, retryable: boolean): ErrorResponse => [
    424,
    'ModelError',
    { OriginalMessage: JSON.stringify({ code, message: 'From the container.', retryable }) },
  ]
  const createTestClient = async (respond: (exchange: Exchange) => unknown, retryOptions = {}) => {
    const { url, requests } = await startTestServer(respond)
    return { requests, encoders: createSageMakerEncoders('models', { endpoint: url, ...retryOptions }) }
  }

  test.concurrent.for<[string, ErrorResponse]>([
    ['the container is busy', createContainerError('busy', true)],
    ['SageMaker throttles', [400, 'ThrottlingException']],
    ['the model is not ready', [429, 'ModelNotReadyException']],
    ['it scales out from zero', [400, 'ValidationError', { Message: 'It has no capacity to process this request.' }]],
  ])('retries while %s', async ([, errorResponse], { onTestFinished }) => {
    const server = await startServer((it) => (it.count <= 3 ? sendError(it, errorResponse) : sendResult(it)))
    onTestFinished(server.stop)
    const encoders = createSageMakerEncoders('models', { endpoint: server.url })
    expect(await encoders.embedPageQuestion(input)).toEqual(Float32Array.of(7))
    expect(server.requests.map(({ url }) => url)).toEqual(Array(4).fill('/endpoints/models/invocations'))
  })

  test("signs again with the server's time if the local clock is skewed", async () => {
    const { encoders, requests } = await createTestClient((it) => {
      it.response.setHeader('date', new Date(Date.now() + 3_600_000).toUTCString())
      return it.count === 1 ? sendError(it, [403, 'InvalidSignatureException']) : sendResult(it)
    })
    expect(await encoders.embedPageQuestion(input)).toEqual(Float32Array.of(7))
    expect(requests).toHaveLength(2)
  })

  test('stops retrying after maxRetryTimeMs', async () => {
    const { encoders } = await createTestClient((it) => sendError(it, [429, 'ModelNotReadyException']), {
      maxRetryTimeMs: 300,
    })
    const message = 'The endpoint models is still starting.'
    await expect(encoders.embedPageQuestion(input)).rejects.toMatchObject({ ...UNAVAILABLE, message })
  })

  test.each<[ErrorResponse, object]>([
    [
      createContainerError('model_missing', false),
      { code: 'model_missing', message: 'From the container.', retryable: false },
    ],
    [[403, 'AccessDeniedException'], { message: 'The endpoint models returned 403 (AccessDeniedException).' }],
    [
      [400, 'ValidationError', { Message: 'Endpoint models of account 1 not found.' }],
      { message: "The endpoint models doesn't exist in this region." },
    ],
  ])("doesn't retry after %j", async (errorResponse, error) => {
    const { encoders, requests } = await createTestClient((it) => sendError(it, errorResponse))
    await expect(encoders.embedPageQuestion(input)).rejects.toMatchObject(error)
    expect(requests).toHaveLength(1)
  })

  test('makes three attempts if the container crashes', async () => {
    const { encoders, requests } = await createTestClient((it) =>
      sendError(it, [424, 'ModelError', { OriginalStatusCode: 0 }]),
    )
    await expect(encoders.embedPageQuestion(input)).rejects.toMatchObject(UNAVAILABLE)
    expect(requests).toHaveLength(3)
  })

  test.each([
    ['before its response', () => undefined],
    ['within its response', ({ response }: Exchange) => response.writeHead(200, { 'content-length': 99 }).write('PIN')],
  ])('times out on an endpoint that stalls %s', async (_, stall) => {
    const { encoders } = await createTestClient(stall, { timeoutMs: 300 })
    const message = "The endpoint models didn't respond (timed out)."
    await expect(encoders.embedPageQuestion(input)).rejects.toMatchObject({ ...UNAVAILABLE, message })
  })

  test('rejects a response in another protocol', async () => {
    const { encoders } = await createTestClient(({ response }) => response.end('{"predictions": []}'))
    await expect(encoders.embedPageQuestion(input)).rejects.toMatchObject({ code: 'internal' })
  })

  test('rejects a result that is not finite', async () => {
    const payload = encodePayload({ facts: createInfo('one'), result: Float32Array.of(1, Number.NaN) })
    const { encoders } = await createTestClient(({ response }) => response.end(payload))
    await expect(encoders.embedPageQuestion(input)).rejects.toThrow('finite')
  })

  test('requests the fingerprints once, and rejects a result with other fingerprints', async () => {
    const { encoders, requests } = await createTestClient((it) => sendResult(it, it.count === 1 ? 'one' : 'two'))
    await Promise.all([encoders.describe(), encoders.describe()])
    await expect(encoders.embedPageQuestion(input)).rejects.toMatchObject({ code: 'busy' })
    expect(await encoders.describe()).toEqual(createInfo('two'))
    expect(await encoders.embedPageQuestion(input)).toEqual(Float32Array.of(7))
    expect(requests).toHaveLength(3)
  })
})

describe('the Lambda transport', () => {
  const target = { name: 'models', subject: 'The function', errorCode: 'encoders_unavailable' } as const
  const createTestTransport = async (respond: (exchange: Exchange) => unknown) =>
    createLambdaTransport(target, { endpoint: (await startTestServer(respond)).url })
  const handler = createCallHandler(
    async (bytes) => (bytes.length > 0 ? bytes.toReversed() : Promise.reject(new PinpageError('empty_file', 'Empty.'))),
    () => undefined,
  )
  const invokeHandler = async ({ body, response }: Exchange) =>
    response.end(JSON.stringify(await handler(JSON.parse(`${body}`))))

  test("transfers bytes, and the function's own errors", async () => {
    const send = await createTestTransport(invokeHandler)
    expect([...(await send(Uint8Array.of(0, 128, 255)))]).toEqual([255, 128, 0])
    await expect(send(new Uint8Array())).rejects.toMatchObject({ code: 'empty_file', message: 'Empty.' })
  })

  test('retries while the function is throttled or pending', async () => {
    const errorResponses: ErrorResponse[] = [
      [429, 'TooManyRequestsException'],
      [409, 'CodeArtifactUserDeletedException'],
      [409, 'CodeArtifactUserPendingException'],
      [502, 'ResourceNotReadyException'],
    ]
    const send = await createTestTransport((it) =>
      it.count <= 4 ? sendError(it, errorResponses[it.count - 1]!) : invokeHandler(it),
    )
    expect([...(await send(Uint8Array.of(1)))]).toEqual([1])
  })

  test('reports a crash, for which Lambda returns 200', async () => {
    const send = await createTestTransport(({ response }) =>
      response.writeHead(200, { 'x-amz-function-error': 'Unhandled' }).end('{"errorType": "Sandbox.Timedout"}'),
    )
    await expect(send(Uint8Array.of(1))).rejects.toMatchObject(UNAVAILABLE)
  })
})
