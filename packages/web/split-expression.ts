export type ExpressionPart = { text: string; isOperand: boolean }

/** Splits a calculation into its operands and the text between them. `quotes` has the cited text of each operand. */
export function splitExpression(expression: string, quotes: readonly string[]): ExpressionPart[] {
  const isFunctionCall = /^(?:count|days)\(/.test(expression)
  // The capturing group puts the arguments, or the numbers, at the odd indexes.
  const parts = expression.split(isFunctionCall ? /(?<=^\w+\(|; )(.+?)(?=; |\)$)/ : /(\d+(?:\.\d+)?)/)
  const numbers = parts.filter((_, index) => index % 2 === 1)
  const figures = quotes.flatMap((quote) => quote.match(/\d+(?:[.,'’]\d+)*/g) ?? [])
  const quotedDigits = new Set(figures.map(getSignificantDigits))
  // A constant, such as an average's divisor, follows the operands.
  const operands = [...new Set(numbers)]
    .filter((number) => quotedDigits.has(getSignificantDigits(number)))
    .slice(0, quotes.length)
  return parts.map((text, index) => ({
    text,
    isOperand: index % 2 === 1 && (isFunctionCall || operands.includes(text)),
  }))
}

/** Independent of separators and scale: "1.200,50" and "1200.5" both give "12005". */
function getSignificantDigits(figure: string): string {
  return figure.replace(/\D/g, '').replace(/^0+|(?<!0)0+$/g, '')
}
