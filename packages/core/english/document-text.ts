// Patterns for the English in a document's text.

export const LEADING_ARTICLE = /^(the|an?) /i
/** A word inside a proper name, as in "Bank of Nova Scotia". */
export const NAME_CONNECTOR = /^(of|OF|&|de)$/
export const RANGE_CONNECTOR = /^([-–—]|to|through|thru|until|till)$/i
export const TRAILING_ABBREVIATION = /(\b\p{L}\.\p{L}|\b(Inc|Ltd|Co|Corp|Jr|Sr))\.$/iu
export const CLAUSE_NUMBER = /^((section|article|clause) [\dIVX]+|\d{1,2}(\.\d{1,2})+\.?|\d{1,2}\.) /i
export const TOTAL_LABEL = /^(sub-?)?total\b|\btotal$/i
/** The header of a column that holds the difference between two years. */
export const CHANGE_LABEL = /change|%/i
export const SCALE_WORD = /illion|thousand/

export function expandNumberAbbreviations(label: string): string {
  return label.replace(/ ?#|\b(?<=\w )(no|nr|num)\b\.?(?=[ :]*$)|\bno\.(?! ?\d)|№/gi, ' number')
}

/** Whether `text` contains `element`, such as "table 2", followed by `suffixPattern`. */
export function containsElement(text: string, element: string, suffixPattern = '(?!\\d)'): boolean {
  const [kind = '', number = ''] = element.split(' ')
  // Sections and clauses are often headed by their bare number.
  const prefixPattern = /^(table|fig)/.test(kind) ? `${kind.slice(0, 3)}\\w*\\.? ?` : `(${kind} ?|^| )`
  return new RegExp(`${prefixPattern}${RegExp.escape(number)}${suffixPattern}`, 'i').test(text)
}

/** The fixed words of the sentences in which the text reader receives fields and headings. */
export const STATEMENT_WORDS = { verb: 'is', labelConnector: 'for', headingLabel: 'The heading' }
