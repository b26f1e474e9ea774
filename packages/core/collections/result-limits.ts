export const DEFAULT_RESULT_LIMIT = 10
export const MAX_RESULT_LIMIT = 30
