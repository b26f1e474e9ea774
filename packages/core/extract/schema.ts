// The web page bundles this module, and esbuild tree-shakes only a namespace import of Zod.
import * as z from 'zod'
import { PinpageError } from '../errors.ts'

export const SCHEMA_LIMITS = {
  bytes: 100_000,
  /** Of all types, at all depths. */
  properties: 100,
  depth: 5,
  nameCharacters: 100,
  descriptionCharacters: 500,
} as const

export type ScalarType = 'string' | 'number' | 'integer' | 'boolean' | 'date'

type BaseProperty = {
  /** The property names from the root of the schema. */
  path: string[]
  /** The name as lower-case words, after the names of the objects that contain it. */
  phrase: string
  description?: string
}

export type ScalarProperty = BaseProperty & { type: ScalarType; choices?: (string | number)[] }
export type ObjectProperty = BaseProperty & { type: 'object'; properties: Property[] }
/** An array of objects. */
export type TableProperty = BaseProperty & { type: 'table'; columns: ScalarProperty[] }
/** An array of scalars. */
export type ListProperty = BaseProperty & { type: 'list'; item: ScalarProperty }
export type LeafProperty = ScalarProperty | TableProperty | ListProperty
export type Property = LeafProperty | ObjectProperty

const nodeSchema = z.object({
  type: z.union([z.string(), z.array(z.string())]).optional(),
  format: z.string().optional(),
  description: z.string().max(SCHEMA_LIMITS.descriptionCharacters).optional(),
  enum: z.array(z.union([z.string(), z.number(), z.null()])).optional(),
  properties: z.record(z.string(), z.unknown()).optional(),
  items: z.unknown().optional(),
  anyOf: z.array(z.looseObject({})).optional(),
  oneOf: z.array(z.looseObject({})).optional(),
  allOf: z.array(z.looseObject({})).optional(),
  $ref: z.string().optional(),
})

type SchemaNode = z.infer<typeof nodeSchema>

/** Validates a JSON Schema, and returns its properties. Keywords that only constrain values are ignored. */
export function parseSchema(schema: unknown): ObjectProperty {
  let propertyCount = 0

  function parseProperty(input: unknown, path: string[], phrase: string): Property {
    if (path.length > SCHEMA_LIMITS.depth) throw createLimitError(`${SCHEMA_LIMITS.depth} levels of nesting`)
    const node = resolveNode(input, path, schema)
    const base = { path, phrase, description: node.description?.trim() || undefined }
    const type = getNodeType(node, path)
    if (type === 'object') {
      const properties = Object.entries(node.properties ?? {}).map(([name, child]) => {
        if (++propertyCount > SCHEMA_LIMITS.properties) throw createLimitError(`${SCHEMA_LIMITS.properties} properties`)
        return parseProperty(child, [...path, name], `${phrase} ${splitName(name, path)}`.trim())
      })
      if (properties.length === 0) throw createSchemaError(path, '"properties" must have at least one entry')
      return { ...base, type, properties }
    }
    if (type !== 'array') return { ...base, type, choices: node.enum?.filter((choice) => choice !== null) }
    // The check precedes the recursion, which would not end for an array that refers to itself.
    if (getNodeType(resolveNode(node.items ?? {}, path, schema), path) === 'array') {
      throw createSchemaError(path, '"items" must not be an array')
    }
    const item = parseProperty(node.items ?? {}, path, '')
    if (isScalar(item)) return { ...base, type: 'list', item: { ...item, ...base } }
    const columns = (item as ObjectProperty).properties
    if (!columns.every(isScalar)) throw createSchemaError(path, '"items" must not contain an object or an array')
    return { ...base, type: 'table', columns }
  }

  const root = parseProperty(schema, [], '')
  if (root.type !== 'object') throw createSchemaError([], 'it must have the "type" "object", with "properties"')
  if (JSON.stringify(schema).length > SCHEMA_LIMITS.bytes) throw createLimitError(`${SCHEMA_LIMITS.bytes} bytes`)
  return root
}

export function isScalar(property: Property): property is ScalarProperty {
  return property.type !== 'object' && property.type !== 'table' && property.type !== 'list'
}

export function listLeaves({ properties }: ObjectProperty): LeafProperty[] {
  return properties.flatMap((property) => (property.type === 'object' ? listLeaves(property) : [property]))
}

/** An RFC 6901 JSON Pointer. */
export function formatPointer(path: readonly (string | number)[]): string {
  return path.map((name) => `/${String(name).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('')
}

export function getPathValue(root: unknown, path: readonly (string | number)[]): unknown {
  return path.reduce<unknown>(
    (value, name) => (value && Object.hasOwn(value, name) ? (value as Record<string, unknown>)[name] : undefined),
    root,
  )
}

/** Follows a local `$ref`, and an `anyOf`, `oneOf` or `allOf` of one type and null, as Pydantic and Zod generate them. */
function resolveNode(input: unknown, path: string[], root: unknown, referenceCount = 0): SchemaNode {
  const { data, error } = nodeSchema.safeParse(input)
  if (error) {
    const [{ path: keywords, message }] = error.issues as [z.core.$ZodIssue]
    throw createSchemaError(path, keywords.length > 0 ? `"${keywords.join('.')}": ${message}` : message)
  }
  const { $ref, anyOf, oneOf, allOf, ...node } = data
  const keyword = (['anyOf', 'oneOf', 'allOf'] as const).find((name) => data[name])
  if ($ref === undefined && !keyword) return node
  const targets = (anyOf ?? oneOf ?? allOf)?.filter(({ type }) => type !== 'null') ?? [
    $ref?.startsWith('#') ? getPathValue(root, $ref.split('/').slice(1)) : undefined,
  ]
  if (targets.length !== 1) throw createSchemaError(path, `"${keyword}" must have one type besides null`)
  if (!targets[0] || referenceCount >= SCHEMA_LIMITS.depth) {
    throw createSchemaError(path, `"$ref" must refer to a definition in this schema, received "${$ref}"`)
  }
  return { ...resolveNode(targets[0], path, root, referenceCount + 1), ...node }
}

function getNodeType({ type, format, properties, items }: SchemaNode, path: string[]): ScalarType | 'object' | 'array' {
  const defaultType = properties ? 'object' : items ? 'array' : 'string'
  const name = [type ?? defaultType]
    .flat()
    .filter((name) => name !== 'null')
    .join()
  const { data } = z.enum(['string', 'number', 'integer', 'boolean', 'date', 'object', 'array']).safeParse(name)
  if (data) return data === 'string' && format === 'date' ? 'date' : data
  const expected = 'string, number, integer, boolean, object or array'
  throw createSchemaError(path, `"type" must be ${expected}, received ${JSON.stringify(type)}`)
}

/** `invoiceNumber` and `invoice_number` both give "invoice number". */
function splitName(name: string, parentPath: string[]): string {
  if (name.length > SCHEMA_LIMITS.nameCharacters) {
    throw createLimitError(`${SCHEMA_LIMITS.nameCharacters} characters in a property name`)
  }
  if (!/[\p{L}\p{N}]/u.test(name)) throw createSchemaError([...parentPath, name], 'its name has no letter or digit')
  return name
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|[\s_.-]+/gu, ' ')
    .trim()
    .toLowerCase()
}

function createSchemaError(path: readonly string[], reason: string): PinpageError {
  const subject = path.length > 0 ? `The schema's property "${path.join('.')}"` : 'The schema'
  return new PinpageError('invalid_request', `${subject} is not valid: ${reason}.`)
}

function createLimitError(limit: string): PinpageError {
  return new PinpageError('too_large', `The schema exceeds the limit of ${limit}.`)
}
