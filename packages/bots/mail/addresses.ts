import { addressParser } from 'postal-mime'
import { z } from 'zod'

const addressSchema = z.email({ pattern: z.regexes.html5Email }).max(254)

/** The address in a message's From headers. Undefined unless there is exactly one, since DMARC authenticates only one. */
export function parseSingleAddress(headers: readonly string[]): string | undefined {
  const [first, ...others] = headers.flatMap((header) => addressParser(header, { flatten: true }))
  return others.length === 0 ? addressSchema.safeParse(first?.address).data : undefined
}

export function isSameAddress(address: string, other: string | undefined): boolean {
  return address.toLowerCase() === other?.toLowerCase()
}

/** An entry is an address, or a domain with or without its `@`. A domain doesn't cover its subdomains. */
export function isAllowed(address: string, allowList: readonly string[]): boolean {
  const domain = address.slice(address.indexOf('@') + 1)
  return allowList.some((entry) => [address, domain, `@${domain}`].some((form) => isSameAddress(form, entry)))
}
