/** A value with a lower confidence is listed in `needsReview`. */
export const REVIEW_THRESHOLD = 0.85
