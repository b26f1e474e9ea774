export type Progress = { task: string; done: number; total: number; unit: 'files' | 'pages' | 'bytes' | 'steps' }
export type OnProgress = (progress: Progress) => void
