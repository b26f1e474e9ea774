import { configDefaults, defineConfig } from 'vitest/config'

const SLOW = '**/*.slow.test.ts'
const shared = {
  setupFiles: ['test/setup.ts'],
}
const limits = (ms: number) => ({ testTimeout: ms, hookTimeout: ms })

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...shared,
          ...limits(180_000),
          name: 'quick',
          // The default leaves one core idle, which is half of a two-core machine.
          maxWorkers: '100%',
          exclude: [...configDefaults.exclude, 'dist', '.*/**', SLOW],
        },
      },
      { test: { ...shared, ...limits(1_800_000), name: 'slow', include: [SLOW], fileParallelism: false } },
    ],
  },
})
