// An OpenAI-compatible server at the wire level, for replies and faults that a real model doesn't produce on demand.

import type { ServerResponse } from 'node:http'
import { startTestServer } from './loopback.ts'

type ContentPart = { type: string; text?: string; image_url?: { url: string } }
export type ChatRequest = Record<string, unknown> & { messages: { role: string; content: string | ContentPart[] }[] }
export type ChatResponder = (response: ServerResponse, request: ChatRequest) => unknown

export const USAGE = { inputTokens: 700, outputTokens: 40 }

export const respondWithJson =
  (status: number, body: unknown, headers = {}): ChatResponder =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))

export const respondWithText = (content: string, finishReason = 'stop') =>
  respondWithJson(200, {
    choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: finishReason }],
    usage: { prompt_tokens: USAGE.inputTokens, completion_tokens: USAGE.outputTokens },
  })

export const respondWithError = (status: number, message: string, headers = { 'retry-after-ms': '1' }) =>
  respondWithJson(status, { error: { message } }, headers)

export async function startChatServer(respond: ChatResponder) {
  const bodies: ChatRequest[] = []
  const { url, requests } = await startTestServer(({ body, response }) => {
    bodies.push(JSON.parse(body.toString()))
    return respond(response, bodies.at(-1)!)
  })
  return { url: `${url}/v1`, requests, bodies }
}
