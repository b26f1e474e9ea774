import { Client, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client'
import { onTestFinished } from 'vitest'

/** `legacy` is the `initialize` handshake of the 2025 revisions. */
export const PROTOCOL_MODES = ['legacy', { pin: '2026-07-28' }] as const

type Mode = (typeof PROTOCOL_MODES)[number]

/** The SDK's client. It is closed when the current test ends. */
export async function connectMcp(transport: Transport, mode: Mode) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } })
  await client.connect(transport)
  onTestFinished(() => client.close())
  // The client validates each result against the output schema that it has listed.
  const { tools } = await client.listTools()

  /** The structured result, or `{ error }`. */
  async function call(name: string, input: Record<string, unknown> = {}, options?: Parameters<Client['callTool']>[1]) {
    const result = await client.callTool({ name, arguments: input }, { timeout: 170_000, ...options })
    const { text } = result.content[0] as { text: string }
    if (!result.isError) return JSON.parse(JSON.stringify(result.structuredContent))
    return { error: text.startsWith('{') ? JSON.parse(text) : text }
  }
  return { client, tools, call }
}

export function connectMcpOverHttp(url: string, key: string, mode: Mode = PROTOCOL_MODES[1]) {
  const requestInit = { headers: { authorization: `Bearer ${key}` } }
  return connectMcp(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }), mode)
}
