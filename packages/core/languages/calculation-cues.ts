/** Words of a question that bear on the choice of operands. Each is an input of the calculation head, not a rule. */
export const CALCULATION_CUES = {
  /** The result is an amount of money. */
  money: createPattern(
    'how much|cost|pric|pay|paid|spen[dt]|charge|fees?\\b|cheap|expensive|come to',
    'kost|preis|teuer|teurer|zahl[et]|coût|prix|cher|cuest|preci|prezz|cust[ao]|preç|prijs|стои|цен',
  ),
  /** The operands are the prices of one unit. */
  unitPrice: createPattern('one |an? [^ ]+ (and|plus) an? |each|per |unit|rates?\\b|einzel|pro |unitai?r'),
  /** The operands are a whole row or column. */
  all: createPattern(
    'all\\b|total|overall|altogether|add up',
    'insgesamt|alle|gesamt|tou[st]|tod[oa]s|tutt|totaal|всего|все',
  ),
  /** The question joins the names of its operands. */
  conjunction: createPattern('(and|plus|both|two|und|et|y|e|en|más|più|и) '),
  /** The question states the direction of a difference, so the result is positive. */
  magnitude: createPattern(
    'drop|fall|fell|declin|fewer|less|more|sav(e|ing)|left|remain|gap|(cheap|low|high|bigg|larg|small|long|short)er',
    'mehr|weniger|gesunken|moins|de plus|baiss|écart|menos|más|meno|più|mais|meer|minder|больше|меньше',
  ),
}

/** Matches any of the `alternatives` at the start of a word. */
function createPattern(...alternatives: string[]): RegExp {
  return new RegExp(`(?<!\\p{L})(?:${alternatives.join('|')})`, 'iu')
}
