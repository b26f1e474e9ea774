// Patterns for the words by which a question names documents. Each of the first group matches one lower-case word.

export const DOCUMENT_NOUN =
  /^(?:(?:document|file|pdf|contract|agreement|amendment|lease|nda|deed|licen[cs]e|invoice|bill|receipt|order|po|quote|quotation|statement|payslip|report|filing|paper|article|manual|guide|letter|e-?mail|memo|form|certificate|proposal|presentation|deck|spreadsheet|deal|booking|ticket|claim)s?|polic(?:y|ies)|minutes)$/
export const DETERMINER = /^(the|an?|our|my|their|that|this)$/
/** Links a document noun to a party or a date, as in "the invoice sent by Acme". */
export const DOCUMENT_LINK =
  /^(of|for|from|with|between|among|to|by|at|dated|issued|sent|signed|made|covering|involving)$/
/** The names after one of these are a document's parties. */
export const PARTY_LINK = /^(with|between|among)$/
export const REFERENCE_PREPOSITION = /^(of|for|from|with|between|among|to|by|at|in|on|under|about)$/
/** After a document noun, these start a clause that describes it: "the order whose total is $40". */
export const CLAUSE_START = /^(that|which|whose|where|with|for|\p{L}{3,}(ing|ed))$/u
/** After one of these comes the question's subject, and not the label of a value. */
export const ACTION_AUXILIARY = /^(do|does|did|will|can|must|should)$/
export const SINGULAR_AUXILIARY = /^(is|was|does|has)$/
export const DATE_LINK = /^(on|in)$/
export const NUMBER_LABEL = /^(number|numbered|no|nr|id|ref|reference|#)$/
/** A number after one of these is a location in a document. */
export const LOCATION_NOUN = /^(page|slide|section|clause|paragraph|table|figure|line|row|item|step|chapter)s?$/
export const LEGAL_SUFFIX =
  /^(inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp|lp|plc|gmbh|ag|sa|bv|nv)$/
/** Before a document noun, these describe it without naming it. */
export const GENERIC_MODIFIER = /^(whole|entire|full|same|first|last|latest|original|current|total|new|old|signed)$/
export const NAME_INFIX = /^(of|&|de|van|von)$/

/** The start of a question that asks for documents. Its first group must be a document noun. */
export const LIST_QUESTION =
  /^(?:which|what|how many|list|find|show(?: me)?|(?:are|is) there|do (?:we|i) have)(?: (?:all|any|an?|of|the|our|my|these))* (?!(?:is|are|was|were|do|does|did) )((?:\S+ ){1,3})/i
/** After a document noun, these make it part of a label: "which invoice number". */
export const ATTRIBUTE_NOUN = /^(number|no|id|date|type|total|amount|term|period|value|price|code)s?$/
/** A condition on documents that no single sentence states. */
export const COMPUTED_CONDITION =
  /n['’]t\b|\b(not|never|without|lacks?|missing|(have|has|with) no|(more|less|fewer|greater|higher|lower|earlier|later|longer|shorter) than|most|least|(larg|high|low|small|lat|earli|long|short|old|new|bigg)est)\b|\b(over|under|above|below|exceeds?|exceeding|before|after|since) (\p{Sc}?\d|\p{L}+ \d)/iu
/** Words that only say that a document has the names or the topic beside them. */
export const MENTION_WORD =
  /\b(mention|contain|includ|nam|refer|referenc|involv|concern|relat|issu|sent|dat|address|claus|provision|section|fall|under|subject)(e|es|s|ed|ing)?\b/gi
