import { capitalize } from 'es-toolkit'
import type { ListProperty, ScalarProperty } from './schema.ts'

const PREDICATE_PHRASE = /^(is|was|has) (.+)/

/** The question that asks for a property. */
export function formatQuestion({ type, phrase, description }: ScalarProperty | ListProperty): string {
  const text = description?.replace(/\.$/, '')
  if (text?.endsWith('?')) return text
  if (type === 'boolean') return formatBooleanQuestion(phrase, text)
  const opening = type === 'list' ? 'What are the' : 'What is the'
  if (!text) return `${opening} ${phrase}?`
  return /^the /i.test(text) ? `${opening} ${text.slice('the '.length)}?` : `${opening} ${phrase} (${text})?`
}

function formatBooleanQuestion(phrase: string, description: string | undefined): string {
  const statement = description && /^(?:whether|true if|if) (.+)/is.exec(description)?.[1]
  if (statement) return `Is it true that ${statement}?`
  const [, verb, predicate] = (!description && PREDICATE_PHRASE.exec(phrase)) || []
  if (!verb) return `Is "${description ?? phrase}" checked or true?`
  return verb === 'has' ? `Does it have ${predicate}?` : `${capitalize(verb)} it ${predicate}?`
}
