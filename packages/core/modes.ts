export const MODES = ['fast', 'auto', 'thorough', 'reason', 'paper'] as const
export type Mode = (typeof MODES)[number]
