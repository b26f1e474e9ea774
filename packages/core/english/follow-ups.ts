// The closed word classes that mark an English question as a follow-up.

/** Introduces a fragment that replaces part of the previous question. */
export const ELLIPSIS_MARKER =
  /^(?:(?:ok(?:ay)?|so|now|thanks),? )*(?:(?:and|but)(?: also)?,? |(?:what|how) about |(?:the )?same (?:thing |question )?(?=for |in ))+/i
export const INTERROGATIVE = /\b(?:how(?: many| much| long| often)?|what|which|who|whom|whose|when|where|why)\b/i
export const PREPOSITION = /^(?:in|for|on|at|of|from|to|by|with|without|under|during|after|before|per|as)$/i
/** Joins an attribute to its object, as in "the price of delivery". */
export const OBJECT_PREPOSITION = /^(?:of|for)$/i
export const DETERMINER = /^(?:the|an?|this|that|these|those|my|our|your|its|their|his|her)$/i
export const POSSESSIVE_SUFFIX = /['’]s?$/

export const PRONOUN = /^(?:its?|they|them|their|he|him|his|she|her)$/i
export const POSSESSIVE_PRONOUN = /^(?:its|their|his|her)$/i
export const PERSONAL_PRONOUN = /^(?:he|him|his|she|her)$/i
/** An "it" without a referent, as in "is it possible to" and "what does it mean if". */
export const EXPLETIVE_IT = /\bit (?:say|state|mention)s?\b|\bit (?:is )?\w+ (?:to|that|if|when|whether) \w/i
export const IDENTITY_QUESTION = /^(?:who|whom|which)\b|\bname\b/i

/** The offset in years of a phrase such as "the year before", or 0. */
export function getYearOffset(phrase: string): number {
  if (/\b(?:previous|prior|preceding) year$|\byear (?:before|earlier)(?: that)?$/i.test(phrase)) return -1
  return Number(/\b(?:next|following) year$|\byear (?:after|later)(?: that)?$/i.test(phrase))
}
