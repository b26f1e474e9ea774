import { InvalidArgumentError, Option } from 'commander'

export function createNumberParser(
  min: number,
  max: number,
  kind: 'integer' | 'any' = 'integer',
): (text: string) => number {
  return (text) => {
    const value = text.trim() ? Number(text) : Number.NaN
    if (value >= min && value <= max && (kind === 'any' || Number.isInteger(value))) return value
    throw new InvalidArgumentError(
      `It must be ${kind === 'integer' ? 'an integer' : 'a number'} from ${min} to ${max}.`,
    )
  }
}

export const portOption = new Option('--port <number>', 'the port, or 0 for a free one')
  .argParser(createNumberParser(0, 65_535))
  .default(8080)
