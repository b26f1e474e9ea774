import { chunk } from 'es-toolkit'
import { FILLER } from '../catalogue/words.ts'
import { assignPage, type Draft, type Fact } from '../draft.ts'
import { skipLines, writeRuns } from '../sheet.ts'

/** The value with the surrounding words that an answer may include. */
const EXTENDED_VALUE = /(State of )?\{\}( a (month|year|person)| units| pages| people| participants)?/

export function createSentence({ random }: Draft, { field, value }: Fact): string {
  const template = random.pick(field.sentences)
  const substituteValue = (text: string): string => text.replace('{}', () => value!.prose ?? value!.text)
  value!.answers.push(substituteValue(template.match(EXTENDED_VALUE)![0]))
  // A value such as "Acme Inc." brings its own full stop.
  return substituteValue(template).replace(/\.\.$/, '.')
}

export function writeParagraph(draft: Draft, sentences: string[], facts: Fact[] = []): void {
  writeRuns(draft.sheet, [{ text: sentences.join(' ') }])
  assignPage(draft, facts)
  skipLines(draft.sheet, 0.8)
}

/** States facts in sentences, among up to `padding` others a paragraph that state nothing. */
export function writeProse(draft: Draft, facts: Fact[], padding: number): void {
  const { random } = draft
  for (const group of chunk(facts, random.integer(2, 3))) {
    const filler = random.sample(FILLER, random.integer(0, padding))
    writeParagraph(draft, random.shuffle([...group.map((fact) => createSentence(draft, fact)), ...filler]), group)
  }
}
